package io.batchmill.jobs.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.batchmill.batch.Safetensors;
import io.batchmill.connectors.kafka.KafkaCluster;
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
import org.apache.kafka.clients.admin.NewTopic;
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

/** Input topics that grow, hold transactions, are compacted, lose records or are replaced. */
@Tag("integration")
class InputTopicsTest {
  private static final Duration PATIENCE = Duration.ofMinutes(1);
  private static final String JOB =
      """
      state-dir: state
      feeds:
        ids: {kind: text, input: {topic: %s}, output: {topic: %s}, shuffle: false, idle: 300 ms}
      """;

  @TempDir Path folder;
  private final Admin admin = Admin.create(new HashMap<>(TestBroker.kafka()));
  private final String out = TestBroker.unusedName("ids");

  @AfterEach
  void closeAdmin() {
    admin.close();
  }

  @Test
  void aPartitionThatIsAddedWhileTheJobRunsIsReadFromItsStart() throws Exception {
    String in = TestBroker.newTopic("growing", 1);
    TestJob.send(List.of(sentence(in, 0, 1)));
    try (LocalRun run =
            TestJob.start(folder, JOB.formatted(in, out), "flink.parallelism.default=2");
        BatchReader reader = BatchReader.ofTopic(TestBroker.kafka(), out)) {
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
      String bounded = TestBroker.unusedName("bounded");
      assertThat(TestJob.run(folder, JOB.formatted(in, bounded), "feeds.ids.input.until=end"))
          .containsEntry("ids/read", 2L);

      try (LocalRun run = TestJob.start(folder, JOB.formatted(in, out));
          BatchReader reader = BatchReader.ofTopic(TestBroker.kafka(), out)) {
        assertThat(read(reader, 2)).containsExactly(1L, 3L);
        producer.commitTransaction();
        assertThat(read(reader, 1)).containsExactly(5L);
        assertThat(run.result()).isNotDone();
      }
    }
  }

  @Test
  void aCompactedTopicIsReadAcrossItsGaps() throws Exception {
    String in = TestBroker.unusedName("compacted");
    Map<String, String> eager =
        Map.of("cleanup.policy", "compact", "min.cleanable.dirty.ratio", "0", "segment.ms", "1");
    admin.createTopics(List.of(new NewTopic(in, 1, (short) 1).configs(eager))).all().get();
    long now = System.currentTimeMillis() - 10_000;
    TestJob.send(
        List.of(
            keyed(in, now, "a", 1),
            keyed(in, now, "b", 2),
            keyed(in, now, "c", 3),
            keyed(in, now, "a", 4),
            keyed(in, now, "c", null)));
    // Compaction spares the newest segment.
    TestJob.send(List.of(keyed(in, now + 1000, "d", 5)));
    while (firstOffset(in) == 0) {
      Thread.sleep(100);
    }

    assertThat(TestJob.run(folder, JOB.formatted(in, out), "feeds.ids.input.until=end"))
        .containsEntry("ids/read", 4L)
        .containsEntry("ids/skipped", 1L);
    try (BatchReader reader = BatchReader.ofTopic(TestBroker.kafka(), out)) {
      assertThat(read(reader, 3)).containsExactly(2L, 4L, 5L);
    }
  }

  /** Partition 1 comes into being while the job is down. */
  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void recordsThatAreDeletedUnreadFailTheJobWithoutARestart(int partition) throws Exception {
    String in = TestBroker.newTopic("expiring", 1);
    String job = JOB.formatted(in, out);
    TestJob.send(List.of(sentence(in, 0, 1)));
    try (LocalRun run = TestJob.start(folder, job);
        BatchReader reader = BatchReader.ofTopic(TestBroker.kafka(), out)) {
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

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aTopicThatIsCreatedAgainFailsTheJob(boolean whileItRuns) throws Exception {
    String in = TestBroker.newTopic("replaced", 1);
    String job = JOB.formatted(in, out);
    // At offset 0, the new topic is not told from the old by its length or its epochs.
    String other = TestBroker.newTopic("steady", 1);
    String both = "feeds.ids.input.topic=[%s, %s]".formatted(in, other);
    String reason = "the input topic " + in + " has been deleted and created again";
    TestJob.send(List.of(sentence(other, 0, 1)));
    try (LocalRun run = TestJob.start(folder, job, both);
        BatchReader reader = BatchReader.ofTopic(TestBroker.kafka(), out)) {
      assertThat(read(reader, 1)).containsExactly(1L);
      if (!whileItRuns) {
        run.stopWithSavepoint();
      }
      admin.deleteTopics(List.of(in)).all().get();
      TestBroker.createTopic(in, 1);
      if (whileItRuns) {
        assertThatThrownBy(() -> run.result().get(1, TimeUnit.MINUTES))
            .hasStackTraceContaining(reason);
        return;
      }
    }
    assertThatThrownBy(() -> TestJob.run(folder, job, both)).hasStackTraceContaining(reason);
  }

  @Test
  void anInterceptorThatRebuildsTheRecordsRepeatsNoneAndHoldsNothingUp() throws Exception {
    String in = TestBroker.newTopic("intercepted", 1);
    try (var producer = transactionalProducer(in)) {
      producer.initTransactions();
      producer.beginTransaction();
      for (int id = 0; id < 103; id++) {
        producer.send(sentence(in, 0, id)).get();
      }
      producer.commitTransaction();
      producer.beginTransaction();
      // This returns only once the commit's marker is in the log.
      producer.send(sentence(in, 0, 103)).get();
      producer.abortTransaction();
    }
    assertThat(
            TestJob.run(
                folder,
                "feeds: {ids: {kind: text, input: {topic: %s, until: end}, output: {dir: out}}}"
                    .formatted(in),
                "kafka.interceptor.classes=" + RebuildingInterceptor.class.getName()))
        .containsEntry("ids/read", 103L);
  }

  private static KafkaProducer<byte[], byte[]> transactionalProducer(String id) {
    Map<String, Object> settings = new HashMap<>(TestBroker.kafka());
    settings.put("transactional.id", id);
    return new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
  }

  private static ProducerRecord<byte[], byte[]> sentence(String topic, int partition, int id) {
    return TestJob.record(topic, partition, null, "{\"input_ids\":[" + id + "]}");
  }

  private static ProducerRecord<byte[], byte[]> keyed(
      String topic, long time, String key, Integer id) {
    byte[] value = id == null ? null : sentence(topic, 0, id).value();
    return new ProducerRecord<>(topic, 0, time, key.getBytes(UTF_8), value);
  }

  private static long firstOffset(String topic) {
    try (var consumer = KafkaCluster.consumer(TestBroker.kafka(), "earliest")) {
      consumer.assign(List.of(new TopicPartition(topic, 0)));
      return consumer.poll(PATIENCE).iterator().next().offset();
    }
  }

  /** The ids of the next batches, which hold at least this many. */
  private static List<Long> read(BatchReader reader, int count) {
    List<Long> ids = new ArrayList<>();
    while (ids.size() < count) {
      Safetensors batch = Safetensors.parse(reader.next(PATIENCE).orElseThrow());
      LongStream.of(batch.tensor("input_ids").longs()).forEach(ids::add);
    }
    return ids;
  }
}
