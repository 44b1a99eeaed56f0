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

/**
 * The input of one feed, which is either files or topics. It adds the feed's source to a Flink job,
 * and can also read the input without Flink.
 */
public abstract sealed class InputConnector implements Serializable permits FileInput, TopicInput {
  private static final long serialVersionUID = 1L;

  private static final Duration SCAN_TIMEOUT = Duration.ofSeconds(30);

  final Feed feed;
  final TimeOptions timeOptions;

  InputConnector(Feed feed, TimeOptions timeOptions) {
    this.feed = feed;
    this.timeOptions = timeOptions;
  }

  /** Whether a feed's options name files rather than topics. They must name one of the two. */
  public static boolean readsFiles(OptionReader feedOptions) {
    OptionReader input = feedOptions.mapping("input");
    input.describe("topic", "A topic, or a list", "");
    input.describe("file", "A file, folder or glob", "");
    input.describe("start", "`earliest`, `latest`, or a time", "`earliest`");
    boolean topic = input.has("topic");
    boolean file = input.has("file");
    if (topic && file) {
      throw input.error("file", "cannot be set together with 'topic'");
    } else if (!topic && !file) {
      // Asking for these keys keeps them from being reported as unknown.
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
      throw feedOptions.has("input") && !input.keys().isEmpty()
          ? input.error("topic", "is required, or else 'file'")
          : feedOptions.missing("input", "is required, with a topic or a file");
    }
    return file;
  }

  /** Reads a feed's {@code input} and its options on record times. It contacts no broker. */
  public static InputConnector choose(
      Feed feed, OptionReader feedOptions, Path folderOfJobFile, Map<String, String> kafka) {
    TimeOptions timeOptions = TimeOptions.read(feedOptions);
    return readsFiles(feedOptions)
        ? new FileInput(feed, timeOptions, feedOptions.mapping("input"), folderOfJobFile)
        : new TopicInput(feed, timeOptions, feedOptions, kafka);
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
            new FeedSource(this, initialSplits()),
            WatermarkStrategy.noWatermarks(),
            feed.settings().name() + ": read",
            FeedMessages.PARSED_RECORDS)
        .setDescription("Parses records into blocks, and gives each row its window")
        .uid(uid(feed));
  }

  /** Reads what the input holds now, outside Flink, each partition in order. */
  public void scan(ScanListener listener) throws IOException {
    scan(listener, parsed -> {});
  }

  /** Scans the input, and also hands over the blocks that the job's source would emit. */
  public void scan(ScanListener listener, Consumer<ParsedRecords> parsed) throws IOException {
    RecordEmitter emitter = new RecordEmitter(this);
    emitter.setOutput(parsed);
    emitter.setListener(listener);
    List<InputSplit> splits = splitsToPresentEnd();
    try (SplitReader splitReader = newSplitReader(emitter, () -> {})) {
      splits.forEach(splitReader::add);
      Deadline deadline = Deadline.fromNow(SCAN_TIMEOUT);
      while (!splits.stream().allMatch(split -> split.finished)) {
        if (splitReader.fetch()) {
          emitter.flush();
          deadline = Deadline.fromNow(SCAN_TIMEOUT);
        } else if (deadline.isOverdue()) {
          throw new IOException("the broker has stopped delivering the input");
        } else {
          LockSupport.parkNanos(1_000_000);
        }
      }
    }
    emitter.flush();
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
    return timeOptions.outOfOrder();
  }

  /** The splits for a scan, which stop at the present end of the input. */
  List<InputSplit> splitsToPresentEnd() {
    return initialSplits();
  }

  public abstract boolean isBounded();

  /** The splits with which a job starts if it has no state. */
  abstract List<InputSplit> initialSplits();

  /**
   * @param onAvailable is run, from any thread, when a reader that had nothing to fetch has
   *     something
   */
  abstract SplitReader newSplitReader(RecordEmitter emitter, Runnable onAvailable);
}
