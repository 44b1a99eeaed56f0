package io.batchmill.cli.readback;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.batchmill.connectors.reader.BatchReader;
import io.batchmill.connectors.reader.TopicRecordReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.flink.api.common.time.Deadline;

/** Reads what a feed has published so far, without waiting for what a running job will add. */
public final class FeedOutput {
  private static final ObjectMapper JSON = new ObjectMapper();

  private FeedOutput() {}

  /**
   * Returns the next batch, or nothing once the reader has caught up.
   *
   * @throws IllegalStateException if a step is missing or repeated
   */
  public static Optional<byte[]> nextBatch(BatchReader reader, String location) {
    Deadline deadline = Deadline.fromNow(TopicRecordReader.FETCH_TIMEOUT);
    while (!reader.caughtUp()) {
      Optional<byte[]> batch = reader.next(Duration.ZERO);
      if (batch.isPresent()) {
        return batch;
      } else if (deadline.isOverdue()) {
        throw stalled(location);
      }
    }
    return Optional.empty();
  }

  public static UncheckedIOException stalled(String topic) {
    return new UncheckedIOException(
        "the broker has stopped delivering " + topic, new IOException(topic));
  }

  /**
   * Passes on each whole line of a file of side records, if the file exists. Returns what follows
   * the last newline, which a running job may still be writing.
   */
  public static String readLines(Path file, Consumer<String> action) throws IOException {
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    byte[] buffer = new byte[1 << 16];
    try (InputStream in =
        Files.exists(file) ? Files.newInputStream(file) : InputStream.nullInputStream()) {
      for (int size = in.read(buffer); size >= 0; size = in.read(buffer)) {
        int from = 0;
        for (int at = 0; at < size; at++) {
          if (buffer[at] == '\n') {
            line.write(buffer, from, at - from);
            action.accept(line.toString(UTF_8));
            line.reset();
            from = at + 1;
          }
        }
        line.write(buffer, from, size - from);
      }
    }
    return line.toString(UTF_8);
  }

  public static JsonNode parseJson(String text, Function<IOException, RuntimeException> otherwise) {
    try {
      return JSON.readTree(text);
    } catch (JsonProcessingException e) {
      throw otherwise.apply(e);
    }
  }
}
