package io.batchmill.connectors.sink;

import io.batchmill.batch.Note;
import io.batchmill.connectors.kafka.KafkaCluster;
import io.batchmill.feed.FeedOptions;
import io.batchmill.operators.feed.FeedStreams;
import io.batchmill.operators.feed.FeedTopology;
import io.batchmill.operators.settings.SettingException;
import io.batchmill.options.OptionReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamUtils;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.config.TopicConfig;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Publishes a feed to Kafka topics, with one sink for its batches and one for its dictionary and
 * rejected records.
 */
final class TopicOutput implements OutputConnector {
  private static final Logger log = LoggerFactory.getLogger(TopicOutput.class);
  static final int MAX_PARTITIONS = 10_000;

  /** Kafka's default retention: for this long, a trainer may still read a batch. */
  private static final Duration BATCH_LIFETIME = Duration.ofDays(7);

  /** Kafka's value for no limit. */
  private static final long FOREVER = -1;

  private final OptionReader options;
  private TopicNames topics;
  private final int partitionsOfNewTopics;
  private final Map<String, String> kafka;
  private long featureHistory;

  /** In milliseconds or {@link #FOREVER}; empty to leave it to the broker. */
  private final OptionalLong retention;

  /**
   * {@link #prepare} fills this map, which the {@link AssignPartitionOperator} shares and takes to
   * the cluster.
   */
  private final Map<String, Integer> partitionsBySplit = new HashMap<>();

  TopicOutput(
      OptionReader options,
      TopicNames topics,
      int partitionsOfNewTopics,
      Map<String, String> kafka) {
    if (!kafka.containsKey(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG)) {
      throw options.error("topic", "needs kafka.bootstrap.servers");
    }
    this.options = options;
    this.topics = topics;
    this.partitionsOfNewTopics = partitionsOfNewTopics;
    this.kafka = Map.copyOf(kafka);
    if (!options.has("retention")) {
      retention = OptionalLong.empty();
    } else {
      retention =
          OptionalLong.of(
              options.isKeyword("retention", "forever")
                  ? FOREVER
                  : FeedOptions.millis(options, "retention", Duration.ZERO, 1));
    }
  }

  @Override
  public OutputConnector mirroringFeatures(long history) {
    topics = topics.withFeatures(options);
    featureHistory = history;
    return this;
  }

  @Override
  public void prepare(boolean resuming) {
    try (KafkaCluster cluster = new KafkaCluster(kafka)) {
      OutputTopicAdmin topicAdmin = new OutputTopicAdmin(cluster);
      Map<String, Integer> existing = topicAdmin.partitionCounts(topics.all());
      if (!resuming) {
        refuseEarlierRun(topicAdmin, existing);
      }
      CleanupPolicyCheck.warnings(cluster, location()).forEach(log::warn);
      retention.ifPresent(
          millis ->
              CleanupPolicyCheck.otherRetentions(cluster, topics.batches(), millis)
                  .forEach(log::warn));
      List<NewTopic> missing = new ArrayList<>();
      for (String name : topics.all()) {
        if (!existing.containsKey(name)) {
          missing.add(newTopic(name));
        }
      }
      topicAdmin.create(missing);
      for (String split : topics.splits()) {
        partitionsBySplit.put(
            split, existing.getOrDefault(topics.batches(split), partitionsOfNewTopics));
      }
    }
  }

  @Override
  public OutputLocation location() {
    Map<String, String> batches = new LinkedHashMap<>();
    topics.splits().forEach(split -> batches.put(split, topics.batches(split)));
    return new OutputLocation(
        batches,
        topics.dictionary(),
        topics.rejected(),
        topics.hasFeatures()
            ? Optional.of(new OutputLocation.Features(topics.features(), featureHistory))
            : Optional.empty(),
        Optional.empty());
  }

  @Override
  public void requireUnused() {
    try (OutputTopicAdmin topicAdmin = new OutputTopicAdmin(kafka)) {
      refuseEarlierRun(topicAdmin, topicAdmin.partitionCounts(topics.all()));
    }
  }

  /** Trainers may be reading the topics, and would take the new run's steps for the old one's. */
  @Override
  public void requireReplaceable() {
    try {
      requireUnused();
    } catch (SettingException used) {
      throw new SettingException(
          used.getMessage() + ". --overwrite replaces only folders, so it has changed nothing");
    }
  }

  private void refuseEarlierRun(OutputTopicAdmin topicAdmin, Map<String, Integer> existing) {
    existing.forEach(
        (name, partitions) -> {
          if (!name.equals(topics.rejected()) && topicAdmin.holdsCommitted(name, partitions)) {
            throw options.error(
                "topic",
                "%s already holds %s of an earlier run. Resume that run from its state, choose another topic, or delete %s"
                    .formatted(
                        name,
                        name.equals(topics.dictionary())
                            ? "the dictionary"
                            : topics.notes().contains(name) ? "features" : "batches",
                        String.join(", ", existing.keySet())));
          }
        });
  }

  private NewTopic newTopic(String name) {
    if (topics.hasFeatures() && name.equals(topics.features())) {
      // A replaced version must outlive the batches that use it.
      long lifetime = retention.orElse(BATCH_LIFETIME.toMillis());
      return new NewTopic(name, Optional.of(1), Optional.empty())
          .configs(
              Map.of(
                  TopicConfig.CLEANUP_POLICY_CONFIG,
                  TopicConfig.CLEANUP_POLICY_COMPACT,
                  TopicConfig.MIN_COMPACTION_LAG_MS_CONFIG,
                  Long.toString(lifetime == FOREVER ? Long.MAX_VALUE : lifetime + featureHistory)));
    }
    int partitions = topics.notes().contains(name) ? 1 : partitionsOfNewTopics;
    // The policy is always set, because the broker's default may be either.
    String policy =
        name.equals(topics.dictionary())
            ? TopicConfig.CLEANUP_POLICY_COMPACT
            : TopicConfig.CLEANUP_POLICY_DELETE;
    Map<String, String> settings = new HashMap<>(Map.of(TopicConfig.CLEANUP_POLICY_CONFIG, policy));
    if (retention.isPresent() && !topics.notes().contains(name)) {
      settings.put(TopicConfig.RETENTION_MS_CONFIG, Long.toString(retention.getAsLong()));
    }
    return new NewTopic(name, Optional.of(partitions), Optional.empty()).configs(settings);
  }

  @Override
  public void attach(String feed, FeedStreams streams) {
    RecordEncoding encoding = new RecordEncoding(topics);
    // No topic name has a colon, so no output's prefix starts with another's.
    String prefix = "batchmill:" + topics.base() + ":";
    DataStream<PartitionedBatch> addressed =
        streams
            .batches()
            .transform(
                feed + ": address batches",
                PartitionedBatch.TYPE,
                new AssignPartitionOperator(partitionsBySplit))
            .setDescription("Gives each step its partition")
            .uid(feed + "/address");
    byPartition(addressed)
        .transform(feed + ": order batches", PartitionedBatch.TYPE, new StepOrderOperator())
        .setDescription("Puts each partition's batches in step order")
        .uid(feed + "/order")
        .sinkTo(
            new TopicSink<PartitionedBatch>(
                kafka, prefix + "batches", topics.batches(), new FirstStepCheck(encoding, kafka)))
        .name(feed + ": publish batches")
        .setDescription("Writes batches to Kafka, and commits them with each checkpoint")
        .uid(feed + "/publish-batches");
    streams
        .notes()
        .sinkTo(new TopicSink<Note>(kafka, prefix + "notes", topics.notes(), encoding::ofNote))
        .name(feed + ": publish notes")
        .setDescription("Writes dictionary entries and rejected records to Kafka")
        .uid(feed + "/publish-notes")
        .setParallelism(1);
  }

  /** One subtask has every key already, so its batches need not be copied through the network. */
  private static KeyedStream<PartitionedBatch, String> byPartition(
      DataStream<PartitionedBatch> batches) {
    return batches.getParallelism() == 1 && !FeedTopology.mayRescaleInPlace(batches)
        ? DataStreamUtils.reinterpretAsKeyedStream(
            batches, PartitionedBatch::partitionKey, Types.STRING)
        : batches.keyBy(PartitionedBatch::partitionKey, Types.STRING);
  }

  @Override
  public String describe() {
    return "topic " + topics.base();
  }
}
