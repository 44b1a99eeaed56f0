package io.batchmill.cli.audit;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import java.util.List;
import java.util.UUID;

/** What the audit knows of one kind of feed. */
interface Model {
  /**
   * Something that is to be in a batch once per epoch.
   *
   * @param key all that a batch shows of it, so that equal keys cannot be told apart
   * @param group items share a batch only within a group
   * @param ties items that have a tie in common must be in one split
   */
  record Item(Object key, int group, List<Object> ties) {}

  /** "target", "sentence" or "sample". */
  String noun();

  /** The items of an accepted record. */
  List<Item> read(Fields fields, Arrival arrival) throws Rejection;

  /** The keys of a batch's items. */
  List<?> keys(Seen batch);

  /** The most items that one group of one split can have left over without filling a batch. */
  long mostLeftOver();

  /** Whether the feed may reject this record for what others in its window are. */
  default boolean mayRejectAtClose(Fields fields) throws Rejection {
    return false;
  }

  /** Stands for some content in 128 bits. */
  static UUID digest(String content) {
    return UUID.nameUUIDFromBytes(content.getBytes(UTF_8));
  }
}
