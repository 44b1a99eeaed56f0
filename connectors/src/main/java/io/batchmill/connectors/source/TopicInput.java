package io.batchmill.connectors.source;

import static java.util.Objects.requireNonNull;

import io.batchmill.connectors.kafka.KafkaCluster;
import io.batchmill.feed.Feed;
import io.batchmill.feed.InputDefinition;
import io.batchmill.formats.Formats;
import io.batchmill.formats.parser.RecordFormat;
import io.batchmill.input.Rejection;
import io.batchmill.input.TimestampUnit;
import io.batchmill.options.OptionReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.concurrent.ExecutionException;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An input of one or more Kafka topics. */
final class TopicInput extends InputConnector {
  private static final long serialVersionUID = 1L;
  private static final Logger log = LoggerFactory.getLogger(TopicInput.class);

  static final int MAX_PARTITIONS = 1 << 13;
  private static final long EARLIEST = Long.MIN_VALUE;
  private static final long LATEST = Long.MAX_VALUE;

  private final TreeSet<String> topics;
  private final HashMap<String, String> kafka;
  private final RecordFormat format;
  private final boolean bounded;
  private final @Nullable InputConnector backfill;

  /** A Kafka timestamp, {@link #EARLIEST} or {@link #LATEST}. */
  private final long start;

  private enum Until {
    NEVER,
    END
  }

  TopicInput(
      Feed feed,
      InputRole role,
      TimeOptions timeOptions,
      OptionReader feedOptions,
      Path folderOfJobFile,
      Map<String, String> kafka,
      @Nullable InputConnector backfill) {
    super(feed, role, timeOptions);
    this.backfill = backfill;
    OptionReader input = InputDefinition.optionsAt(definition.path(), feedOptions);
    this.topics =
        new TreeSet<>(
            input.isList("topic") ? input.list("topic") : List.of(input.requiredText("topic")));
    this.kafka = new HashMap<>(kafka);
    this.format = Formats.forTopic(input, folderOfJobFile, traits());
    this.bounded = input.choice("until", Until.NEVER) == Until.END;
    this.start = start(input, definition.timeUnit());
    int maxTopics = role.rankCount() / MAX_PARTITIONS;
    if (topics.isEmpty() || topics.size() > maxTopics) {
      throw input.error("topic", "must name from 1 to " + maxTopics + " topics");
    }
    for (String topic : topics) {
      if (!topic.matches("[\\w.-]{1,249}") || topic.matches("\\.\\.?")) {
        throw input.error(
            "topic", "'" + topic + "' is no topic name; Kafka allows a-z, A-Z, 0-9, dots, _ and -");
      }
    }
    if (!kafka.containsKey(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG)) {
      throw input.error("topic", "needs kafka.bootstrap.servers");
    }
    if (feed.settings().windows().isGlobal() && !bounded) {
      throw feedOptions.error(
          "window", "all needs an input that ends; set " + definition.key() + ".until: end");
    }
  }

  private static long start(OptionReader input, TimestampUnit times) {
    if (!input.has("start") || input.isKeyword("start", "earliest")) {
      return EARLIEST;
    }
    try {
      return input.isKeyword("start", "latest")
          ? LATEST
          : Math.max(0, times.parse(input.requiredText("start")));
    } catch (Rejection e) {
      throw input.error("start", "must be earliest, latest or a time: " + e.reason());
    }
  }

  @Override
  public Optional<InputConnector> backfill() {
    return Optional.ofNullable(backfill);
  }

  @Override
  public void checkFreshStart() {
    if (backfill != null) {
      backfill.checkFreshStart();
      gapAfterBackfill().ifPresent(gap -> log.warn("{}: {}", feed.settings().name(), gap));
    }
  }

  @Override
  public Optional<String> gapAfterBackfill() {
    if (backfill == null) {
      return Optional.empty();
    }
    // A partition that is read from offset 0 has lost nothing.
    Map<TopicPartition, OffsetSpec> shortened = new HashMap<>();
    for (InputSplit split : splits(start, false)) {
      if (split.nextOffset > 0) {
        shortened.put(new TopicPartition(split.name, split.partition), OffsetSpec.forTimestamp(0));
      }
    }
    try (KafkaCluster cluster = new KafkaCluster(kafka)) {
      return cluster
          .call("look up the oldest records", admin -> admin.listOffsets(shortened).all().get())
          .entrySet()
          .stream()
          .filter(oldest -> Math.max(start, oldest.getValue().timestamp()) > role.from())
          .map(oldest -> oldest.getKey().toString())
          .sorted()
          .findFirst()
          .map(
              partition ->
                  "rows may be missing between the backfill and the topic: the first records of %s have expired or lie before %s.start, and the rest are later than %s.until; export history up to a later time"
                      .formatted(partition, definition.key(), backfill.definition.key()));
    }
  }

  @Override
  public boolean isBounded() {
    return bounded;
  }

  @Override
  List<InputSplit> initialSplits() {
    List<InputSplit> splits = splits(start, bounded);
    for (String topic : topics) {
      if (splits.stream().noneMatch(split -> split.name.equals(topic))) {
        if (bounded) {
          throw new IllegalStateException(
              feed.settings().name() + ": there is no topic " + topic + " to read");
        }
        log.warn("{}: there is no topic {} yet; waiting for it", feed.settings().name(), topic);
      }
    }
    return splits;
  }

  PartitionDiscovery newDiscovery() {
    return new PartitionDiscovery(kafka, this::discover);
  }

  private PartitionDiscovery.Result discover(KafkaCluster cluster) {
    Collection<TopicDescription> found = existingTopics(cluster);
    // A new partition starts at offset 0 and not at its earliest offset, so that the job fails if
    // retention has deleted records that it never read.
    return new PartitionDiscovery.Result(
        partitionsOf(found).stream()
            .map(
                each ->
                    new InputSplit(
                        definition.index(),
                        each.topic(),
                        each.partition(),
                        rank(each),
                        0,
                        InputSplit.NO_STOPPING_OFFSET))
            .toList(),
        found.stream()
            .filter(topic -> topic.topicId() != null && !topic.topicId().equals(Uuid.ZERO_UUID))
            .collect(
                Collectors.toMap(TopicDescription::name, topic -> topic.topicId().toString())));
  }

  @Override
  public List<String> topics() {
    return List.copyOf(topics);
  }

  @Override
  List<InputSplit> splitsToPresentEnd() {
    return splits(start, true);
  }

  private List<InputSplit> splits(long from, boolean toPresentEnd) {
    try (KafkaCluster cluster = new KafkaCluster(kafka)) {
      List<TopicPartition> all = partitionsOf(existingTopics(cluster));
      return cluster.call(
          "list the offsets of the input topics",
          admin -> {
            ToLongFunction<TopicPartition> ends = offsets(admin, all, OffsetSpec.latest());
            ToLongFunction<TopicPartition> starts =
                from == LATEST
                    ? ends
                    : offsets(
                        admin,
                        all,
                        from == EARLIEST ? OffsetSpec.earliest() : OffsetSpec.forTimestamp(from));
            return all.stream()
                .map(
                    partition -> {
                      long first = starts.applyAsLong(partition);
                      long end = ends.applyAsLong(partition);
                      return new InputSplit(
                          definition.index(),
                          partition.topic(),
                          partition.partition(),
                          rank(partition),
                          first < 0 ? end : first,
                          toPresentEnd ? end : InputSplit.NO_STOPPING_OFFSET);
                    })
                .toList();
          });
    }
  }

  private Collection<TopicDescription> existingTopics(KafkaCluster cluster) {
    return cluster.describeTopics(topics, "Read").values();
  }

  private static List<TopicPartition> partitionsOf(Collection<TopicDescription> topics) {
    List<TopicPartition> all = new ArrayList<>();
    for (TopicDescription topic : topics) {
      topic
          .partitions()
          .forEach(each -> all.add(new TopicPartition(topic.name(), each.partition())));
    }
    return all;
  }

  private int rank(TopicPartition partition) {
    if (partition.partition() >= MAX_PARTITIONS) {
      throw new IllegalStateException(
          "the topic " + partition.topic() + " has more than " + MAX_PARTITIONS + " partitions");
    }
    return role.firstRank()
        + topics.headSet(partition.topic()).size() * MAX_PARTITIONS
        + partition.partition();
  }

  private static ToLongFunction<TopicPartition> offsets(
      Admin admin, List<TopicPartition> partitions, OffsetSpec which)
      throws ExecutionException, InterruptedException {
    Map<TopicPartition, OffsetSpec> request =
        partitions.stream().collect(Collectors.toMap(partition -> partition, partition -> which));
    Map<TopicPartition, ListOffsetsResult.ListOffsetsResultInfo> found =
        admin
            .listOffsets(request, new ListOffsetsOptions(IsolationLevel.READ_COMMITTED))
            .all()
            .get();
    return partition -> requireNonNull(found.get(partition)).offset();
  }

  @Override
  SplitReader newSplitReader(RecordEmitter emitter, Runnable onAvailable) {
    return new TopicSplitReader(
        feed.settings().name(),
        new TopicFetcher(kafka, timeOptions.idle(), onAvailable),
        format,
        timeOptions,
        emitter);
  }
}
