package io.batchmill.connectors.reader;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.batchmill.testing.BatchTopicWriter;
import io.batchmill.testing.TestBroker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("integration")
class BatchReaderTest {
  private static final Duration TIMEOUT = Duration.ofMinutes(1);
  private static final Duration SHORT_WAIT = Duration.ofMillis(200);

  @Test
  void mergesPartitionsAndJoinsParts() {
    // The third partition was added after the job's first start, so no step goes there.
    String topic = TestBroker.newTopic("batches", 3);
    try (BatchTopicWriter writer = new BatchTopicWriter(topic)) {
      writer.send(1, "1", "b", "partitions=2");
      writer.send(1, "3", "d1", "partitions=2", "part=0", "parts=2");
      writer.send(1, "3", "d2", "partitions=2", "part=1", "parts=2");
      writer.send(1, null, "", "end=4");
      writer.send(0, "0", "a", "partitions=2");
      writer.send(0, "2", "c", "partitions=2");
      writer.send(0, null, "", "end=4");
    }
    assertThat(readAll(topic)).containsExactly("a", "b", "c", "d1d2");
  }

  @Test
  void skipsAbortedBatchesAndDoesNotEndWithoutAMarker() {
    String topic = TestBroker.newTopic("batches", 1);
    try (BatchTopicWriter writer = new BatchTopicWriter(topic)) {
      writer.send(0, "0", "lost", "part=0", "parts=2");
      writer.abort();
      writer.send(0, "0", "a");
    }
    try (BatchReader reader = BatchReader.ofTopic(TestBroker.kafka(), topic)) {
      assertThat(reader.next(TIMEOUT)).contains("a".getBytes(UTF_8));
      assertThat(reader.next(SHORT_WAIT)).isEmpty();
      assertThat(reader.ended()).isFalse();
    }
  }

  @Test
  void waitsForATopicWithoutCreatingIt() throws Exception {
    String topic = TestBroker.unusedName("later");
    try (BatchReader reader = BatchReader.ofTopic(TestBroker.kafka(), topic);
        Admin admin = Admin.create(new HashMap<>(TestBroker.kafka()))) {
      assertThat(reader.next(SHORT_WAIT)).isEmpty();
      // This fails if the topic exists.
      admin.createTopics(List.of(new NewTopic(topic, 2, (short) 1))).all().get();
      try (BatchTopicWriter writer = new BatchTopicWriter(topic)) {
        writer.send(0, null, "", "end=0");
      }
      assertThat(reader.next(TIMEOUT)).isEmpty();
      assertThat(reader.ended()).isTrue();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "0 2, step 1 is missing",
    "1, step 0 is missing",
    "0 end=2, step 1 is missing",
    "0 0, step 0 is repeated",
    "0 1 end=1, step 1 lies beyond the end marker",
    "0;part=0;parts=2 1, a part of step 0 is missing",
    "0;part=1;parts=2, a part of step 0 is missing",
    "key, offset 0 of partition 0 is not a batch"
  })
  void refusesABrokenTopic(String records, String problem) {
    String topic = TestBroker.newTopic("broken", 1);
    try (BatchTopicWriter writer = new BatchTopicWriter(topic)) {
      for (String record : records.split(" ", -1)) {
        String[] fields = record.split(";", -1);
        String[] headers =
            Arrays.stream(fields).filter(field -> field.contains("=")).toArray(String[]::new);
        writer.send(0, fields[0], "x", headers);
      }
    }
    assertThatThrownBy(() -> readAll(topic)).hasMessageContaining(problem);
  }

  @Test
  void aFolderEndsWithItsSummary(@TempDir Path dir) throws IOException {
    Path train = dir.resolve("train");
    try (BatchReader reader = BatchReader.ofFolder(train)) {
      assertThat(reader.next(Duration.ZERO)).isEmpty();
      Files.writeString(Files.createDirectory(train).resolve("000000000.safetensors"), "a");
      assertThat(reader.next(Duration.ZERO)).contains("a".getBytes(UTF_8));
      assertThat(reader.next(Duration.ZERO)).isEmpty();
      assertThat(reader.ended()).isFalse();
      Files.writeString(dir.resolve("summary.json"), "{}");
      assertThat(reader.next(TIMEOUT)).isEmpty();
      assertThat(reader.ended()).isTrue();
    }
    Files.writeString(train.resolve("000000002.safetensors"), "c");
    assertThatThrownBy(() -> readAll(BatchReader.ofFolder(train)))
        .hasMessageContaining("step 1 is missing");
  }

  private static List<String> readAll(String topic) {
    return readAll(BatchReader.ofTopic(TestBroker.kafka(), topic));
  }

  private static List<String> readAll(BatchReader reader) {
    try (reader) {
      List<String> batches =
          Stream.generate(() -> reader.next(TIMEOUT))
              .takeWhile(Optional::isPresent)
              .map(batch -> new String(batch.get(), UTF_8))
              .toList();
      assertThat(reader.ended()).isTrue();
      return batches;
    }
  }
}
