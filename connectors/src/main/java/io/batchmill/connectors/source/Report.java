package io.batchmill.connectors.source;

import java.io.Serializable;
import java.util.Map;
import org.apache.flink.api.connector.source.SourceEvent;

/** What a reader tells the coordinator about those of its partitions whose status has changed. */
record Report(Map<String, Status> partitions) implements SourceEvent {
  /** Whether a partition holds windows open. */
  enum Activity {
    ACTIVE,
    IDLE,
    ENDED
  }

  /**
   * See {@link PartitionClock} for the three ticks.
   *
   * @param wakings that of the latest directive; idleness from before a waking no longer counts
   */
  record Status(
      Activity activity,
      int wakings,
      long firstOpenTick,
      long highestTick,
      long floor,
      boolean anyUsable,
      String firstRejection)
      implements Serializable {}
}
