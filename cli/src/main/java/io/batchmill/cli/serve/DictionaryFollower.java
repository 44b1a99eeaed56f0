package io.batchmill.cli.serve;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.batchmill.connectors.reader.TopicRecordReader;
import io.batchmill.connectors.sink.OutputLocation;
import io.batchmill.dictionary.PublishedIds;
import io.batchmill.disk.LockFile;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Reads a job's dictionary from its topic or its file, and goes on as that grows. */
final class DictionaryFollower implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final long FILE_INTERVAL_MILLIS = 100;

  private final String location;
  private final PublishedIds ids;
  private final @Nullable TopicRecordReader topic;
  private long fileOffset;
  private String fileIdentity = "";

  DictionaryFollower(OutputLocation output, Map<String, String> kafka, PublishedIds ids) {
    this.location = output.dictionary();
    this.ids = ids;
    this.topic = output.isKafka() ? new TopicRecordReader(kafka, location) : null;
  }

  /** Reads all that has been published so far. */
  void catchUp() throws IOException {
    if (topic == null) {
      readFile();
    } else {
      topic.catchUp(this::add);
    }
  }

  /** Waits a moment, and reads what is new. */
  void poll() throws IOException, InterruptedException {
    if (topic == null) {
      Thread.sleep(FILE_INTERVAL_MILLIS);
      readFile();
    } else {
      topic.poll().forEach(this::add);
    }
  }

  private void readFile() throws IOException {
    Path file = Path.of(location);
    String identity = LockFile.identity(file);
    if (fileOffset > 0 && !identity.equals(fileIdentity)) {
      throw new IOException(
          "the job's dictionary "
              + file
              + " has been replaced, so its ids may differ; start the server again");
    }
    fileIdentity = identity;
    // A job that resumes may cut the file short, and then writes the same lines again.
    if (file.toFile().length() > fileOffset) {
      try (InputStream in = new BufferedInputStream(Files.newInputStream(file))) {
        in.skipNBytes(fileOffset);
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        for (int next = in.read(); next >= 0; next = in.read()) {
          line.write(next);
          if (next == '\n') {
            add(line.toByteArray());
            fileOffset += line.size();
            line.reset();
          }
        }
      }
    }
  }

  private void add(ConsumerRecord<byte[], byte[]> record) {
    if (record.value() != null) {
      add(record.value());
    }
  }

  private void add(byte[] json) {
    try {
      JsonNode entry = JSON.readTree(json);
      ids.add(
          entry.required("space").asText(),
          entry.required("key").asText(),
          entry.required("id").asInt());
    } catch (IOException e) {
      throw new UncheckedIOException("cannot read the job's dictionary " + location, e);
    }
  }

  @Override
  public void close() {
    if (topic != null) {
      topic.close();
    }
  }
}
