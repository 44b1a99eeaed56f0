package io.batchmill.connectors.source;

import io.batchmill.feed.Feed;
import io.batchmill.ingest.ParsedRecords;
import io.batchmill.operators.feed.FeedMessages;
import io.batchmill.options.OptionReader;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.time.Deadline;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Where one feed's records come from. */
public abstract sealed class InputConnector implements Serializable permits FileInput, TopicInput {
  private static final long serialVersionUID = 1L;

  private static final Duration SCAN_PATIENCE = Duration.ofSeconds(30);

  final Feed feed;
  final TimeRules rules;

  InputConnector(Feed feed, TimeRules rules) {
    this.feed = feed;
    this.rules = rules;
  }

  /** Whether a feed's section names files, and not topics. It must name one of the two. */
  public static boolean readsFiles(OptionReader feedSection) {
    OptionReader input = feedSection.mapping("input");
    input.describe("topic", "A topic, or a list", "");
    input.describe("file", "A file, folder or glob", "");
    input.describe("start", "`earliest`, `latest`, or a time", "`earliest`");
    boolean topic = input.has("topic");
    boolean file = input.has("file");
    if (topic && file) {
      throw input.error("file", "cannot be set together with 'topic'");
    } else if (!topic && !file) {
      List.of(
              "until",
              "format",
              "fields",
              "separator",
              "header",
              "quotes",
              "comments",
              "encoding",
              "time-unit")
          .forEach(input::has);
      input.rejectUnknownKeys();
      throw feedSection.has("input") && !input.keys().isEmpty()
          ? input.error("topic", "is required, or else 'file'")
          : feedSection.missing("input", "is required, with a topic or a file");
    }
    return file;
  }

  /** Reads a feed's {@code input} and its keys on time. It touches no broker. */
  public static InputConnector choose(
      Feed feed, OptionReader feedSection, Path folderOfJobFile, Map<String, String> kafka) {
    TimeRules rules = TimeRules.read(feedSection);
    return readsFiles(feedSection)
        ? new FileInput(feed, rules, feedSection.mapping("input"), folderOfJobFile)
        : new TopicInput(feed, rules, feedSection, kafka);
  }

  /** The uid of a feed's source. */
  public static String uid(Feed feed) {
    return feed.settings().name() + "/read";
  }

  /** Throws if the input is unusable as a whole, which is better found before the job starts. */
  public void checkFreshStart() {}

  /** Looks up the input's partitions, and adds the source that reads them. */
  public DataStream<ParsedRecords> attach(StreamExecutionEnvironment env) {
    return env.fromSource(
            new FeedSource(this, partitionsAtStart()),
            WatermarkStrategy.noWatermarks(),
            feed.settings().name() + ": read",
            FeedMessages.PARSED_RECORDS)
        .setDescription("Parses records into blocks, and gives each row its window")
        .uid(uid(feed));
  }

  /** Reads what the input holds now, outside Flink, each partition in order. */
  public void scan(ScanListener verdicts) throws IOException {
    scan(verdicts, parsed -> {});
  }

  /** The same, which also hands over what the job's source would emit. */
  public void scan(ScanListener verdicts, Consumer<ParsedRecords> parsed) throws IOException {
    Admission admission = new Admission(this, this instanceof FileInput);
    admission.sendTo(parsed);
    admission.showTo(verdicts);
    List<Partition> partitions = partitionsToPresentEnd();
    try (Fetcher fetcher = newFetcher(admission)) {
      partitions.forEach(fetcher::add);
      Deadline deadline = Deadline.fromNow(SCAN_PATIENCE);
      while (!partitions.stream().allMatch(partition -> partition.ended)) {
        if (fetcher.fetch()) {
          admission.flush();
          deadline = Deadline.fromNow(SCAN_PATIENCE);
        } else if (deadline.isOverdue()) {
          throw new IOException("the broker has stopped delivering the input");
        } else {
          LockSupport.parkNanos(1_000_000);
        }
      }
    }
    admission.flush();
  }

  /** The size on disk of the files that it reads; 0 if it reads topics. */
  public long fileBytes() {
    return 0;
  }

  /** The topics that it reads; none if it reads files. */
  public List<String> topics() {
    return List.of();
  }

  /** How many milliseconds a record of a topic may trail its partition. */
  public long outOfOrder() {
    return rules.outOfOrder();
  }

  List<Partition> partitionsToPresentEnd() {
    return partitionsAtStart();
  }

  public abstract boolean isBounded();

  abstract List<Partition> partitionsAtStart();

  abstract Fetcher newFetcher(Admission admission);
}
