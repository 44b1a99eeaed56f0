package io.batchmill.connectors.source;

import io.batchmill.feed.Feed;
import io.batchmill.feed.InputDefinition;
import io.batchmill.formats.Formats;
import io.batchmill.graph.GraphFeed;
import io.batchmill.ingest.ParsedRecords;
import io.batchmill.options.OptionReader;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.apache.flink.api.common.time.Deadline;

/** One input of a feed, which is either files or topics. It can also be read without Flink. */
public abstract sealed class InputConnector implements Serializable permits FileInput, TopicInput {
  private static final long serialVersionUID = 1L;

  private static final Duration SCAN_TIMEOUT = Duration.ofSeconds(30);

  final Feed feed;
  final InputDefinition definition;
  final TimeOptions timeOptions;

  InputConnector(Feed feed, InputDefinition definition, TimeOptions timeOptions) {
    this.definition = definition;
    this.feed = feed;
    this.timeOptions = timeOptions;
  }

  /** Whether a feed's {@code input} names files rather than topics. It must name one of the two. */
  public static boolean readsFiles(OptionReader feedOptions) {
    return readsFiles(feedOptions, InputDefinition.MAIN);
  }

  /** Does the same for the input at a path. */
  public static boolean readsFiles(OptionReader feedOptions, List<String> path) {
    OptionReader input = InputDefinition.optionsAt(path, feedOptions);
    input.describe("topic", "A topic, or a list", "");
    input.describe("file", "A file, folder or glob, or its URI", "");
    input.describe("start", "`earliest`, `latest`, or a time", "`earliest`");
    boolean topic = input.has("topic");
    boolean file = input.has("file");
    if (topic && file) {
      throw input.error("file", "cannot be set together with 'topic'");
    } else if (!topic && !file) {
      // Asking for these keys keeps them from being reported as unknown.
      List.of("until", "time-unit").forEach(input::has);
      Formats.declareKeys(input);
      input.rejectUnknownKeys();
      throw !input.keys().isEmpty() || !path.equals(InputDefinition.MAIN)
          ? input.error("topic", "is required, or else 'file'")
          : feedOptions.missing("input", "is required, with a topic or a file");
    }
    return file;
  }

  /** Reads a feed's {@code input} and its options on record times. It contacts no broker. */
  public static InputConnector choose(
      Feed feed, OptionReader feedOptions, Path folderOfJobFile, Map<String, String> kafka) {
    return choose(feed, feed.inputs().get(0), feedOptions, folderOfJobFile, kafka);
  }

  static InputConnector choose(
      Feed feed,
      InputDefinition definition,
      OptionReader feedOptions,
      Path folderOfJobFile,
      Map<String, String> kafka) {
    TimeOptions timeOptions = TimeOptions.read(feedOptions);
    return readsFiles(feedOptions, definition.path())
        ? new FileInput(
            feed,
            definition,
            timeOptions,
            InputDefinition.optionsAt(definition.path(), feedOptions),
            folderOfJobFile)
        : new TopicInput(feed, definition, timeOptions, feedOptions, folderOfJobFile, kafka);
  }

  Formats.FeedTraits traits() {
    return new Formats.FeedTraits(
        definition.fieldNames(),
        feed.kind().equals("text"),
        feed instanceof GraphFeed graph && graph.graph().undirected());
  }

  public InputDefinition definition() {
    return definition;
  }

  /** Throws if the input is unusable as a whole, which is better found before the job starts. */
  public void checkFreshStart() {}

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
        } else if (splitReader.outage().isPresent()) {
          throw new IOException("cannot get " + splitReader.outage().get());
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
