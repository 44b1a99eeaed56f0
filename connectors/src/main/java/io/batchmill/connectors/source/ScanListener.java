package io.batchmill.connectors.source;

import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;

/**
 * A listener that is told whether each row that {@link InputConnector#scan} reads is accepted,
 * skipped or rejected.
 */
public interface ScanListener {
  /**
   * Receives a row that the feed uses.
   *
   * @param place where a person can find its record
   * @param position the rank of its split and its number within that split, in one long
   * @param fields valid only during the call
   */
  void accepted(String place, long position, long time, Fields fields) throws Rejection;

  /** Receives each record that could be parsed, before its rows are accepted or rejected. */
  default void parsed(Fields fields) {}

  void skipped();

  void rejected(String place, String reason);
}
