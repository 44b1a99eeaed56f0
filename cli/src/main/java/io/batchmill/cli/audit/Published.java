package io.batchmill.cli.audit;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.batchmill.connectors.reader.BatchReader;
import io.batchmill.connectors.sink.OutputLocation;
import io.batchmill.feed.Feed;
import io.batchmill.feed.Splits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.time.Deadline;
import org.jspecify.annotations.Nullable;

/** The batches that an output held when the audit began, which a running job goes on adding to. */
final class Published {
  private static final Duration MOMENT = Duration.ofMillis(50);
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private final Feed feed;
  private final OutputLocation destination;
  private final Map<String, String> kafka;
  private final Map<String, Long> steps = new TreeMap<>();
  private final Map<String, Long> lastTicks = new HashMap<>();
  private boolean ended = true;
  private @Nullable Fault broken;
  private @Nullable Seen first;

  /** Counts each split's batches, up to its first gap. */
  Published(Feed feed, OutputLocation destination, Map<String, String> kafka) throws IOException {
    this.feed = feed;
    this.destination = destination;
    this.kafka = kafka;
    for (String split : destination.batches().keySet()) {
      long files = destination.isKafka() ? 0 : stepsByFileNames(split);
      try (Cursor cursor = new Cursor(split)) {
        try {
          while ((destination.isKafka() || cursor.step < files) && cursor.advance()) {
            lastTicks.put(split, cursor.head().tick());
            first = requireNonNullElse(first, cursor.head());
          }
          if (cursor.step < files) {
            throw new Fault(Seen.place(split, cursor.step), "it is missing");
          }
          ended &=
              destination.isKafka()
                  ? cursor.reader.ended()
                  : !cursor.hasMore() && cursor.reader.ended();
        } catch (Fault fault) {
          broken = broken == null ? fault : broken;
          ended = false;
        }
        steps.put(split, cursor.step);
      }
    }
  }

  /** Files appear in step order, so all below the highest must be there. */
  private long stepsByFileNames(String split) throws IOException {
    Path folder = Path.of(place(split));
    if (!Files.isDirectory(folder)) {
      return 0;
    }
    try (Stream<Path> files = Files.list(folder)) {
      return files
          .map(file -> String.valueOf(file.getFileName()))
          .filter(name -> name.matches("\\d{9,18}\\.safetensors"))
          .mapToLong(name -> Long.parseLong(name.substring(0, name.indexOf('.'))) + 1)
          .max()
          .orElse(0);
    }
  }

  private String place(String split) {
    return requireNonNull(destination.batches().get(split));
  }

  /** Whether the input was bounded, and these are all its batches. */
  boolean ended() {
    return ended;
  }

  Optional<Seen> first() {
    return Optional.ofNullable(first);
  }

  long count() {
    return steps.values().stream().mapToLong(Long::longValue).sum();
  }

  /** The ticks below this one have all their batches, in every split. */
  long horizon() {
    Splits splits = feed.settings().splits();
    return ended
        ? Long.MAX_VALUE
        : IntStream.range(0, splits.names().size())
            .filter(split -> splits.shares().get(split) > 0)
            .mapToLong(split -> lastTicks.getOrDefault(splits.names().get(split), Long.MIN_VALUE))
            .min()
            .orElseThrow();
  }

  /** Throws if a step was missing, repeated or unreadable. */
  void requireAllSteps() {
    if (broken != null) {
      throw broken;
    }
  }

  /** Leaves out each split's batches from the first that fails a test. */
  void keepWhile(Predicate<Seen> test) {
    Set<String> cut = new HashSet<>();
    Map<String, Long> kept = new HashMap<>();
    lastTicks.clear();
    forEach(
        batch -> {
          if (!cut.contains(batch.split()) && test.test(batch)) {
            lastTicks.put(batch.split(), batch.tick());
          } else if (cut.add(batch.split())) {
            kept.put(batch.split(), batch.step());
          }
        });
    steps.putAll(kept);
    ended = false;
  }

  /** Reads the batches again, those of all splits in order of their ticks. */
  void forEach(Consumer<Seen> check) {
    List<Cursor> cursors = new ArrayList<>();
    try {
      Queue<Cursor> due =
          new PriorityQueue<>(
              Comparator.comparingLong((Cursor cursor) -> cursor.head().tick())
                  .thenComparing(cursor -> cursor.split));
      for (String split : steps.keySet()) {
        Cursor cursor = new Cursor(split);
        cursors.add(cursor);
        requeue(cursor, due);
      }
      for (Cursor cursor = due.poll(); cursor != null; cursor = due.poll()) {
        cursor.head().examine(check);
        requeue(cursor, due);
      }
    } finally {
      cursors.forEach(Cursor::close);
    }
  }

  private void requeue(Cursor cursor, Queue<Cursor> due) {
    if (cursor.step < steps.getOrDefault(cursor.split, 0L)) {
      if (!cursor.advance()) {
        throw new IllegalStateException(place(cursor.split) + " lost batches during the audit");
      }
      due.add(cursor);
    }
  }

  private final class Cursor implements AutoCloseable {
    final String split;
    final BatchReader reader;
    long step;
    private @Nullable Seen head;

    Cursor(String split) {
      this.split = split;
      this.reader =
          destination.isKafka()
              ? BatchReader.ofTopic(kafka, place(split))
              : BatchReader.ofFolder(Path.of(place(split)));
    }

    Seen head() {
      return requireNonNull(head);
    }

    boolean hasMore() {
      return next().isPresent();
    }

    boolean advance() {
      Optional<byte[]> bytes = next();
      if (bytes.isEmpty()) {
        return false;
      }
      Seen batch = Seen.parse(split, step, bytes.get(), feed);
      if (head != null
          && (batch.tick() < head.tick()
              || (batch.tick() == head.tick() && batch.epoch() < head.epoch()))) {
        throw batch.fault("it belongs to an earlier window or epoch than the step before it");
      }
      head = batch;
      step++;
      return true;
    }

    private Optional<byte[]> next() {
      Deadline deadline = Deadline.fromNow(PATIENCE);
      while (deadline.hasTimeLeft()) {
        try {
          Optional<byte[]> bytes = reader.next(destination.isKafka() ? MOMENT : Duration.ZERO);
          if (bytes.isPresent() || reader.caughtUp()) {
            return bytes;
          }
        } catch (IllegalStateException gap) {
          throw new Fault(Seen.place(split, step), String.valueOf(gap.getMessage()));
        }
      }
      throw new IllegalStateException("the broker has stopped delivering " + place(split));
    }

    @Override
    public void close() {
      reader.close();
    }
  }
}
