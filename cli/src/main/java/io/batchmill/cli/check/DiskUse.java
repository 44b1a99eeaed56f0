package io.batchmill.cli.check;

import io.batchmill.cli.report.ReportText;
import io.batchmill.connectors.kafka.KafkaCluster;
import io.batchmill.feed.Feed;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;

/** An estimate of the disk that a feed's batches take, before compression and replication. */
record DiskUse(double bytesPerRecord) {
  private static final long DAY = Duration.ofDays(1).toMillis();

  /** A topic that was just filled in one go says little of its rate. */
  private static final long SHORTEST_SPAN = Duration.ofHours(1).toMillis();

  static DiskUse of(Feed feed, BatchSize batch, InputCheck input) {
    return new DiskUse(
        batch.bytes() / batch.rows() * feed.settings().epochs() * input.rowsPerRecord());
  }

  String describe() {
    return "about " + size(1e6 * bytesPerRecord) + " for a million records";
  }

  /** Adds a day's share, by the records that the input's topics got in the last day. */
  String describe(List<String> topics, Map<String, String> kafka) {
    double records;
    try (KafkaCluster cluster = new KafkaCluster(kafka)) {
      List<TopicPartition> partitions = new ArrayList<>();
      cluster
          .describeTopics(topics, "Read")
          .forEach(
              (name, topic) ->
                  topic
                      .partitions()
                      .forEach(each -> partitions.add(new TopicPartition(name, each.partition()))));
      records = cluster.call("count the recent records", admin -> recordsPerDay(admin, partitions));
    }
    return records == 0
        ? describe() + "; the input had none in the last day"
        : ReportText.format(
            "about %s a day, at the input's recent rate of %,.0f records a day; %s",
            size(records * bytesPerRecord), records, describe());
  }

  private static double recordsPerDay(Admin admin, List<TopicPartition> partitions)
      throws ExecutionException, InterruptedException {
    long now = System.currentTimeMillis();
    Map<TopicPartition, ListOffsetsResultInfo> firsts =
        offsets(admin, partitions, OffsetSpec.forTimestamp(now - DAY));
    Map<TopicPartition, ListOffsetsResultInfo> ends =
        offsets(admin, partitions, OffsetSpec.latest());
    long records = 0;
    long span = SHORTEST_SPAN;
    for (TopicPartition partition : partitions) {
      ListOffsetsResultInfo first = Objects.requireNonNull(firsts.get(partition));
      if (first.offset() >= 0) {
        records += Objects.requireNonNull(ends.get(partition)).offset() - first.offset();
        span = Math.max(span, now - first.timestamp());
      }
    }
    return (double) records * DAY / span;
  }

  private static Map<TopicPartition, ListOffsetsResultInfo> offsets(
      Admin admin, List<TopicPartition> partitions, OffsetSpec which)
      throws ExecutionException, InterruptedException {
    return admin
        .listOffsets(partitions.stream().collect(Collectors.toMap(each -> each, each -> which)))
        .all()
        .get();
  }

  private static String size(double bytes) {
    return bytes < 1e9
        ? ReportText.format("%.1f MB", bytes / 1e6)
        : ReportText.format("%,.1f GB", bytes / 1e9);
  }
}
