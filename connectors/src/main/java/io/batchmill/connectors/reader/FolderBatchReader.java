package io.batchmill.connectors.reader;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.api.common.time.Deadline;

/** Reads the batch files of one split's folder in step order, and waits for those to come. */
public final class FolderBatchReader implements BatchReader {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(20);

  private final Path folder;
  private final Path summary;
  private final long first;
  private long step;
  private boolean ended;

  FolderBatchReader(Path folder, long first) {
    this.first = first;
    this.step = first;
    this.folder = folder;
    this.summary = folder.toAbsolutePath().normalize().resolveSibling("summary.json");
  }

  public static FolderBatchReader fromOldest(Path folder) {
    LongSummaryStatistics steps = steps(folder);
    return new FolderBatchReader(folder, steps.getCount() == 0 ? 0 : steps.getMin());
  }

  @Override
  public Optional<byte[]> next(Duration wait) {
    Deadline deadline = Deadline.fromNow(wait);
    try {
      while (!ended) {
        // The summary comes last, so a file that is absent after it will never come.
        boolean finished = Files.exists(summary);
        if (Files.exists(nextFile())) {
          byte[] batch = Files.readAllBytes(nextFile());
          step++;
          return Optional.of(batch);
        } else if (finished) {
          requireNoGap();
          ended = true;
        } else if (deadline.hasTimeLeft()) {
          Thread.sleep(POLL_INTERVAL.toMillis());
        } else {
          break;
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException("cannot read " + folder, e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("interrupted while waiting for a batch", e);
    }
    return Optional.empty();
  }

  @Override
  public boolean ended() {
    return ended;
  }

  @Override
  public boolean caughtUp() {
    if (ended || Files.exists(summary) || Files.exists(nextFile())) {
      return ended;
    }
    requireNoGap();
    return true;
  }

  /**
   * Files appear in step order, so one that is absent after a later one was seen will never come.
   */
  private void requireNoGap() {
    if (steps(folder).getMax() > step && !Files.exists(nextFile())) {
      throw new IllegalStateException("step " + step + " is missing from " + folder);
    }
  }

  @Override
  public long lastStep() {
    return step - 1;
  }

  @Override
  public boolean startIsDeleted() {
    return first > 0;
  }

  @Override
  public void close() {}

  private Path nextFile() {
    return folder.resolve(String.format(Locale.ROOT, "%09d.safetensors", step));
  }

  private static LongSummaryStatistics steps(Path folder) {
    try (Stream<Path> files = Files.exists(folder) ? Files.list(folder) : Stream.empty()) {
      return files
          .filter(FolderBatchReader::isBatch)
          .mapToLong(
              file -> Long.parseLong(file.getFileName().toString().replace(".safetensors", "")))
          .summaryStatistics();
    } catch (IOException e) {
      throw new UncheckedIOException("cannot read " + folder, e);
    }
  }

  public static boolean isBatch(Path file) {
    return file.getFileName().toString().matches("\\d{1,18}\\.safetensors");
  }
}
