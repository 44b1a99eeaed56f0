package io.batchmill.connectors.source;

import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;

/** Hears what becomes of each row that {@link InputConnector#scan} reads. */
public interface ScanListener {
  /**
   * Takes a row that the feed uses.
   *
   * @param place where a person can find its record
   * @param position its partition and its number in that, as {@link Rows#position} joins them
   * @param fields valid during the call
   */
  void accepted(String place, long position, long time, Fields fields) throws Rejection;

  /** Sees each record that has fields, before its rows are judged. */
  default void parsed(Fields fields) {}

  void skipped();

  void rejected(String place, String reason);
}
