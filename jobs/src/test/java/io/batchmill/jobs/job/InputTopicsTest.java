package io.batchmill.jobs.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.batchmill.batch.Safetensors;
import io.batchmill.connectors.reader.BatchReader;
import io.batchmill.testing.TestBroker;
import io.batchmill.testing.TestJob;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Running jobs whose input topics grow, hold transactions, lose records or are replaced. */
@Tag("integration")
class InputTopicsTest {
  private static final Duration TIMEOUT = Duration.ofMinutes(1);
  private static final String JOB =
      """
      state-dir: state
      feeds:
        ids: {kind: text, input: {topic: %s}, output: {dir: out}, shuffle: false, idle: 300 ms}
      """;

  @TempDir Path folder;
  private final Admin admin = Admin.create(new HashMap<>(TestBroker.kafka()));

  @AfterEach
  void closeAdmin() {
    admin.close();
  }

  @Test
  void aPartitionThatIsAddedWhileTheJobRunsIsReadFromItsStart() throws Exception {
    String in = TestBroker.newTopic("growing", 1);
    TestJob.send(List.of(sentence(in, 0, 1)));
    try (LocalRun run = TestJob.start(folder, JOB.formatted(in), "flink.parallelism.default=2");
        BatchReader reader = BatchReader.ofFolder(folder.resolve("out/train"))) {
      assertThat(read(reader, 1)).containsExactly(1L);
      admin.createPartitions(Map.of(in, NewPartitions.increaseTo(3))).all().get();
      TestJob.send(List.of(sentence(in, 1, 2), sentence(in, 2, 3), sentence(in, 0, 4)));

      assertThat(read(reader, 3)).containsExactlyInAnyOrder(2L, 3L, 4L);
      assertThat(run.result()).isNotDone();
    }
  }

  @Test
  void onlyCommittedTransactionsAreReadAndTheirMarkersHoldNothingUp() throws Exception {
    String in = TestBroker.newTopic("transactional", 1);
    try (var producer = transactionalProducer(in)) {
      producer.initTransactions();
      for (int id = 1; id <= 5; id++) {
        producer.beginTransaction();
        producer.send(sentence(in, 0, id)).get();
        if (id == 1 || id == 3) {
          producer.commitTransaction();
        } else if (id < 5) {
          producer.abortTransaction();
        }
      }
      try (LocalRun run = TestJob.start(folder, JOB.formatted(in));
          BatchReader reader = BatchReader.ofFolder(folder.resolve("out/train"))) {
        assertThat(read(reader, 2)).containsExactly(1L, 3L);
        producer.commitTransaction();
        assertThat(read(reader, 1)).containsExactly(5L);
        assertThat(run.result()).isNotDone();
      }
    }
  }

  /** Partition 1 is created while the job is down. */
  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void recordsThatAreDeletedUnreadFailTheJobWithoutARestart(int partition) throws Exception {
    String in = TestBroker.newTopic("expiring", 1);
    String job = JOB.formatted(in);
    TestJob.send(List.of(sentence(in, 0, 1)));
    try (LocalRun run = TestJob.start(folder, job);
        BatchReader reader = BatchReader.ofFolder(folder.resolve("out/train"))) {
      assertThat(read(reader, 1)).containsExactly(1L);
      run.stopWithSavepoint();
    }
    admin.createPartitions(Map.of(in, NewPartitions.increaseTo(2))).all().get();
    TestJob.send(
        List.of(
            sentence(in, partition, 2), sentence(in, partition, 3), sentence(in, partition, 4)));
    TopicPartition expiring = new TopicPartition(in, partition);
    admin.deleteRecords(Map.of(expiring, RecordsToDelete.beforeOffset(2))).all().get();

    assertThatThrownBy(
            () ->
                TestJob.run(
                    folder,
                    job,
                    "flink.restart-strategy.type=fixed-delay",
                    "flink.restart-strategy.fixed-delay.attempts=1000"))
        .hasStackTraceContaining("{" + expiring + "=" + (1 - partition) + "}, are gone from Kafka");
  }

  @Test
  void aTopicThatIsCreatedAgainFailsTheRunningJobAndItsResumption() throws Exception {
    String in = TestBroker.newTopic("replaced", 1);
    String job = JOB.formatted(in);
    // The replaced topic stays empty, so only its id can tell the new one from the old.
    String other = TestBroker.newTopic("steady", 1);
    String both = "feeds.ids.input.topic=[%s, %s]".formatted(in, other);
    String reason = "the input topic " + in + " has been deleted and created again";
    TestJob.send(List.of(sentence(other, 0, 1)));
    try (LocalRun run = TestJob.start(folder, job, both);
        BatchReader reader = BatchReader.ofFolder(folder.resolve("out/train"))) {
      assertThat(read(reader, 1)).containsExactly(1L);
      admin.deleteTopics(List.of(in)).all().get();
      TestBroker.createTopic(in, 1);
      assertThatThrownBy(() -> run.result().get(1, TimeUnit.MINUTES))
          .hasStackTraceContaining(reason);
    }
    assertThatThrownBy(() -> TestJob.run(folder, job, both)).hasStackTraceContaining(reason);
  }

  private static KafkaProducer<byte[], byte[]> transactionalProducer(String id) {
    Map<String, Object> settings = new HashMap<>(TestBroker.kafka());
    settings.put("transactional.id", id);
    return new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
  }

  private static ProducerRecord<byte[], byte[]> sentence(String topic, int partition, int id) {
    return TestJob.record(topic, partition, null, "{\"input_ids\":[" + id + "]}");
  }

  /** Reads batches until they hold at least this many ids, and returns the ids. */
  private static List<Long> read(BatchReader reader, int count) {
    List<Long> ids = new ArrayList<>();
    while (ids.size() < count) {
      Safetensors batch = Safetensors.parse(reader.next(TIMEOUT).orElseThrow());
      LongStream.of(batch.tensor("input_ids").longs()).forEach(ids::add);
    }
    return ids;
  }
}
