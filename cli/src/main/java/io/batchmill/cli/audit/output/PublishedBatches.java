package io.batchmill.cli.audit.output;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.batchmill.cli.readback.FeedOutput;
import io.batchmill.connectors.reader.BatchReader;
import io.batchmill.connectors.reader.FolderBatchReader;
import io.batchmill.connectors.sink.OutputLocation;
import io.batchmill.feed.Feed;
import io.batchmill.feed.Splits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The batches that an output held when the audit began. Every pass reads these same batches, even
 * while a running job adds more.
 */
public final class PublishedBatches {
  private final Feed feed;
  private final OutputLocation output;
  private final Map<String, String> kafka;

  /** For each split, how many batches are audited, and the tick of the last one. */
  private final Map<String, Long> steps = new TreeMap<>();

  private final Map<String, Long> lastTicks = new HashMap<>();
  private boolean ended = true;
  private @Nullable Fault firstBadStep;
  private @Nullable Batch first;

  /** Counts each split's batches, up to its first bad step. */
  public PublishedBatches(Feed feed, OutputLocation output, Map<String, String> kafka)
      throws IOException {
    this.feed = feed;
    this.output = output;
    this.kafka = kafka;
    for (String split : output.batches().keySet()) {
      try (SplitReader reader = new SplitReader(split)) {
        // A topic's reader stops at the end offsets, but a folder's would follow a running job.
        long limit = output.isKafka() ? Long.MAX_VALUE : countFiles(Path.of(reader.location));
        try {
          while (reader.nextStep < limit && reader.advance()) {
            lastTicks.put(split, reader.current().tick());
            first = requireNonNullElse(first, reader.current());
          }
          ended &= reader.nextBytes().isEmpty() && reader.source.ended();
        } catch (Fault fault) {
          firstBadStep = requireNonNullElse(firstBadStep, fault);
          ended = false;
        }
        steps.put(split, reader.nextStep);
      }
    }
  }

  private static long countFiles(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.filter(FolderBatchReader::isBatch).count();
    }
  }

  /** Whether the input was bounded, and these are all its batches. */
  public boolean ended() {
    return ended;
  }

  public Optional<Batch> first() {
    return Optional.ofNullable(first);
  }

  public long count() {
    return steps.values().stream().mapToLong(Long::longValue).sum();
  }

  /** The ticks below this one have all their batches, in every split. */
  public long firstUnfinishedTick() {
    Splits splits = feed.settings().splits();
    return ended
        ? Long.MAX_VALUE
        : IntStream.range(0, splits.names().size())
            .filter(splits::mayHaveRows)
            .mapToLong(split -> lastTicks.getOrDefault(splits.names().get(split), Long.MIN_VALUE))
            .min()
            .orElseThrow();
  }

  /** Throws if a step was missing, repeated, out of order or unreadable. */
  public void requireAllSteps() {
    if (firstBadStep != null) {
      throw firstBadStep;
    }
  }

  /** Leaves out each split's batches from the first one that fails a test. */
  public void keepWhile(Predicate<Batch> test) {
    Map<String, Long> firstFailures = new HashMap<>();
    lastTicks.clear();
    forEach(
        batch -> {
          if (!firstFailures.containsKey(batch.split()) && test.test(batch)) {
            lastTicks.put(batch.split(), batch.tick());
          } else {
            firstFailures.putIfAbsent(batch.split(), batch.step());
          }
        });
    steps.putAll(firstFailures);
    ended = false;
  }

  /** Reads the batches again, merging the splits in order of ticks. */
  public void forEach(Consumer<Batch> check) {
    List<SplitReader> readers = new ArrayList<>();
    Queue<SplitReader> byTick =
        new PriorityQueue<>(
            Comparator.comparingLong((SplitReader reader) -> reader.current().tick())
                .thenComparing(reader -> reader.split));
    try {
      steps.keySet().forEach(split -> readers.add(new SplitReader(split)));
      readers.forEach(reader -> enqueueNext(reader, byTick));
      for (SplitReader reader = byTick.poll(); reader != null; reader = byTick.poll()) {
        reader.current().examine(check);
        enqueueNext(reader, byTick);
      }
    } finally {
      readers.forEach(SplitReader::close);
    }
  }

  private void enqueueNext(SplitReader reader, Queue<SplitReader> queue) {
    if (reader.nextStep < steps.getOrDefault(reader.split, 0L)) {
      if (!reader.advance()) {
        throw new IllegalStateException(reader.location + " lost batches during the audit");
      }
      queue.add(reader);
    }
  }

  /** Reads one split from step 0, and checks that its windows and epochs are in order. */
  private final class SplitReader implements AutoCloseable {
    final String split;
    final String location;
    final BatchReader source;
    long nextStep;
    private @Nullable Batch current;

    SplitReader(String split) {
      this.split = split;
      location = requireNonNull(output.batches().get(split));
      source =
          output.isKafka()
              ? BatchReader.ofTopic(kafka, location)
              : BatchReader.ofFolder(Path.of(location));
    }

    Batch current() {
      return requireNonNull(current);
    }

    boolean advance() {
      Optional<byte[]> bytes = nextBytes();
      if (bytes.isEmpty()) {
        return false;
      }
      Batch next = Batch.parse(split, nextStep, bytes.get(), feed);
      if (current != null
          && (next.tick() < current.tick()
              || (next.tick() == current.tick() && next.epoch() < current.epoch()))) {
        throw next.fault("it belongs to an earlier window or epoch than the step before it");
      }
      current = next;
      nextStep++;
      return true;
    }

    Optional<byte[]> nextBytes() {
      try {
        return FeedOutput.nextBatch(source, location);
      } catch (IllegalStateException gap) {
        throw new Fault(Batch.place(split, nextStep), "%s", String.valueOf(gap.getMessage()));
      }
    }

    @Override
    public void close() {
      source.close();
    }
  }
}
