package io.batchmill.cli.inspect;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.batchmill.batch.Safetensors;
import io.batchmill.cli.report.ReportText;
import io.batchmill.connectors.reader.BatchReader;
import io.batchmill.connectors.reader.TopicBatchReader;
import io.batchmill.connectors.reader.TopicRecordReader;
import io.batchmill.operators.settings.SettingException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.apache.kafka.common.header.Header;

/** Reads a feed's output topics. */
public final class TopicContents implements FeedContents {
  private static final Duration DICTIONARY_LAG = Duration.ofSeconds(5);

  private final Map<String, String> kafka;
  private final List<String> splits;
  private final String base;

  /**
   * @param existing the cluster's topics
   * @param topic the feed's {@code output.topic}, or the topic of one split
   */
  public TopicContents(Map<String, String> kafka, Set<String> existing, String topic) {
    this.kafka = kafka;
    this.splits =
        Stream.of("", "-train", "-val", "-test")
            .map(suffix -> topic + suffix)
            .filter(existing::contains)
            .toList();
    if (splits.isEmpty()) {
      throw new SettingException("there is no topic " + topic + ", or the user lacks Read on it");
    }
    String withoutSplit = topic.replaceFirst("-[^-]*$", "");
    boolean oneSplit =
        !existing.contains(topic + "-dictionary")
            && existing.contains(withoutSplit + "-dictionary");
    this.base = oneSplit ? withoutSplit : topic;
  }

  @Override
  public List<String> locations() {
    return splits;
  }

  @Override
  public BatchReader open(String location) {
    return new TopicBatchReader(kafka, location, true);
  }

  @Override
  public DictionaryKeys dictionary(Safetensors batch) {
    return DictionaryKeys.ofTopic(kafka, base + "-dictionary", batch, DICTIONARY_LAG);
  }

  @Override
  public String describeCounts() {
    LongAdder rejected = new LongAdder();
    try (TopicRecordReader records = new TopicRecordReader(kafka, base + "-rejected")) {
      records.catchUp(
          record -> {
            // A large rejected record comes in numbered parts, and counts once.
            Header part = record.headers().lastHeader("part");
            if (part == null || new String(part.value(), UTF_8).equals("0")) {
              rejected.increment();
            }
          });
    }
    return "Counts: rejected "
        + ReportText.number(rejected.sum())
        + "; the others are Flink metrics";
  }
}
