package io.batchmill.connectors.source;

import io.batchmill.feed.Backfill;
import io.batchmill.feed.Feed;
import io.batchmill.feed.InputDefinition;
import io.batchmill.formats.Formats;
import io.batchmill.graph.GraphFeed;
import io.batchmill.ingest.ParsedRecords;
import io.batchmill.options.OptionReader;
import io.batchmill.window.Windows;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.flink.api.common.time.Deadline;

/** One input of a feed, which is either files or topics. It can also be read without Flink. */
public abstract sealed class InputConnector implements Serializable
    permits FileInput, TopicInput, RemovedBackfill {
  private static final long serialVersionUID = 1L;

  private static final Duration SCAN_TIMEOUT = Duration.ofSeconds(30);

  final Feed feed;
  final InputDefinition definition;
  final InputRole role;
  final TimeOptions timeOptions;

  InputConnector(Feed feed, InputRole role, TimeOptions timeOptions) {
    this.definition = role.definition();
    this.role = role;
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
      List.of("until", "time-unit", Backfill.KEY).forEach(input::has);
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
    OptionReader input = InputDefinition.optionsAt(definition.path(), feedOptions);
    InputRole whole = InputRole.whole(feed, definition);
    Optional<Backfill> backfill = Backfill.read(input);
    if (readsFiles(feedOptions, definition.path())) {
      if (backfill.isPresent()) {
        throw input.error(Backfill.KEY, "is for topics; name all the files in 'file'");
      }
      return new FileInput(feed, whole, timeOptions, input, folderOfJobFile);
    } else if (backfill.isEmpty()) {
      return new TopicInput(feed, whole, timeOptions, feedOptions, folderOfJobFile, kafka, null);
    }
    long earlierBackfills =
        feed.inputs().stream()
            .limit(definition.index())
            .filter(other -> InputDefinition.optionsAt(other.path(), feedOptions).has(Backfill.KEY))
            .count();
    InputRole history =
        whole.history(backfill.get(), feed.inputs().size() + (int) earlierBackfills);
    return new TopicInput(
        feed,
        whole.live(backfill.get()),
        timeOptions,
        feedOptions,
        folderOfJobFile,
        kafka,
        FileInput.ofBackfill(
            feed, history, timeOptions, input.mapping(Backfill.KEY), folderOfJobFile));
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

  /** Throws if the input's files are not those that the job began with. */
  void requireSameFiles(EnumeratorState.OfInput before, EnumeratorState.OfInput present) {}

  /** The history that is read before this input's topics. */
  public Optional<InputConnector> backfill() {
    return Optional.empty();
  }

  /** Warns if the topics no longer reach back to the end of the backfill. It asks the broker. */
  public Optional<String> gapAfterBackfill() {
    return Optional.empty();
  }

  /** Returns these inputs and then their backfills, which is the order of their state. */
  static List<InputConnector> withBackfills(List<InputConnector> inputs) {
    return Stream.concat(
            inputs.stream(), inputs.stream().flatMap(input -> input.backfill().stream()))
        .toList();
  }

  /** Reads what the input holds now, outside Flink: its backfill, then each partition in order. */
  public void scan(ScanListener listener) throws IOException {
    scan(listener, parsed -> {});
  }

  /** Scans the input, and also hands over the blocks that the job's source would emit. */
  public void scan(ScanListener listener, Consumer<ParsedRecords> parsed) throws IOException {
    if (backfill().isPresent()) {
      backfill().get().scanAlone(listener, parsed);
    }
    scanAlone(listener, parsed);
  }

  /** Scans the input without its backfill. */
  public void scanAlone(ScanListener listener, Consumer<ParsedRecords> parsed) throws IOException {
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

  /** The size on disk of the files that it reads, with those of its backfill. */
  public long fileBytes() {
    return backfill().map(InputConnector::fileBytes).orElse(0L);
  }

  /** The topics that it reads; none if it reads files. */
  public List<String> topics() {
    return List.of();
  }

  /** How many milliseconds a record of a topic may trail its partition. */
  public long outOfOrder() {
    return timeOptions.outOfOrder();
  }

  /** No later row of the split gets an earlier tick. */
  long firstOpenTick(InputSplit split) {
    Windows windows = feed.settings().windows();
    long open = split.ticks.firstOpenTick(windows, outOfOrder());
    // So the windows of history close even if the topic has no row after it yet.
    return role.followsBackfill() ? Math.max(open, windows.start(role.from())) : open;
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
