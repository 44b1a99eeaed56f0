package io.batchmill.connectors.reader;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/** Reads one split of a feed's output as a trainer would: every batch once, in step order. */
public interface BatchReader extends AutoCloseable {
  /** Reads committed records only. A topic that does not exist yet is waited for. */
  static BatchReader ofTopic(Map<String, String> kafka, String topic) {
    return new TopicBatchReader(kafka, topic, false);
  }

  /**
   * Reads a folder such as {@code out/train}. It has ended once {@code out/summary.json} exists.
   */
  static BatchReader ofFolder(Path splitFolder) {
    return new FolderBatchReader(splitFolder, 0);
  }

  /**
   * The next batch; empty if none came in time or the end was reached.
   *
   * @throws IllegalStateException if a step is missing or repeated
   */
  Optional<byte[]> next(Duration wait);

  /** The step of the batch that {@link #next} returned last. */
  long lastStep();

  /**
   * Whether the reader has passed over first steps that were deleted. The readers of {@link
   * #ofTopic} and {@link #ofFolder} fail on those instead.
   */
  boolean startIsDeleted();

  /** Whether the input was bounded and {@link #next} has returned all its batches. */
  boolean ended();

  /** Whether {@link #next} has returned all that could be read when the reader first looked. */
  boolean caughtUp();

  @Override
  void close();
}
