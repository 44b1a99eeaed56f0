package io.batchmill.connectors.sink;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * The paths or the topic names of one feed's output.
 *
 * @param batches the folder or topic of each split
 * @param features where mirrored features go; topics have no such place unless the feed mirrors
 *     them
 * @param summary only a folder has one
 */
public record OutputLocation(
    Map<String, String> batches,
    String dictionary,
    String rejected,
    Optional<Features> features,
    Optional<Path> summary) {
  /**
   * The file or topic with the changes of node features.
   *
   * @param history for how many milliseconds a topic must at least keep a replaced change
   */
  public record Features(String name, long history) {}

  /** The most bytes of a batch that go into one Kafka record. */
  public static final int PART_BYTES = RecordEncoding.PART_BYTES;

  public boolean isKafka() {
    return summary.isEmpty();
  }

  /** The settings of the sink's producers: our defaults, overridden by the user's. */
  public static Map<String, String> producerSettings(Map<String, String> kafka) {
    Map<String, String> settings = new HashMap<>(TopicSink.PRODUCER_DEFAULTS);
    settings.putAll(kafka);
    return settings;
  }
}
