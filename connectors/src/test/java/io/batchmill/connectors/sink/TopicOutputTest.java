package io.batchmill.connectors.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.batchmill.batch.Note;
import io.batchmill.connectors.kafka.KafkaCluster;
import io.batchmill.operators.settings.SettingException;
import io.batchmill.options.OptionReader;
import io.batchmill.testing.TestBroker;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(180)
@Tag("integration")
class TopicOutputTest {
  private static final Map<String, String> NO_TIMED_CHECKPOINTS =
      Map.of("execution.checkpointing.interval", "1 h", "execution.checkpointing.min-pause", "1 h");

  @TempDir Path state;
  private final String topic = TestBroker.unusedName("out") + "x";
  private final Admin admin =
      Admin.create(Map.of("bootstrap.servers", TestBroker.bootstrapServers()));

  @AfterEach
  void cleanUp() throws Exception {
    ScriptedJob.cancelAll();
    admin.close();
  }

  @Test
  void crashesNeitherLoseNorRepeatAnything() throws Exception {
    ScriptedJob.start(output(), ScriptedFeed.crashingTwice(), state, 2, Map.of()).awaitEnd();

    assertWholeFeed();
    assertThat(read("train", 0, "read_uncommitted").size())
        .as("the crash left aborted records")
        .isGreaterThan(read("train", 0, "read_committed").size());
    var dictionary = new ConfigResource(ConfigResource.Type.TOPIC, topic + "-dictionary");
    var settings = admin.describeConfigs(List.of(dictionary)).all().get().get(dictionary);
    assertThat(settings.get("cleanup.policy").value()).isEqualTo("compact");
    assertThatThrownBy(() -> output().prepare(false))
        .isInstanceOf(SettingException.class)
        .hasMessageContaining(topic + "-train already holds batches");
  }

  @Test
  void neitherRescalingNorNewPartitionsMoveSteps() throws Exception {
    ScriptedJob job = ScriptedJob.start(output(), ScriptedFeed.waitingAt(3), state, 1, Map.of());
    ScriptedJob.await(() -> read("rejected", 0, "read_committed").size() == 3);
    String savepoint = job.stop(state);
    admin.createPartitions(Map.of(topic + "-train", NewPartitions.increaseTo(5))).all().get();

    job =
        ScriptedJob.start(
            output(), ScriptedFeed.waitingAt(7), state, 3, ScriptedJob.from(savepoint));
    ScriptedJob.await(() -> read("rejected", 0, "read_committed").size() == 7);
    savepoint = job.stop(state);
    ScriptedJob.start(output(), ScriptedFeed.steady(), state, 2, ScriptedJob.from(savepoint))
        .awaitEnd();

    assertWholeFeed();
    assertThat(read("train", 3, "read_uncommitted")).isEmpty();
    assertThat(read("train", 4, "read_uncommitted")).isEmpty();
  }

  @Test
  void anAbortedTransactionFailsTheJob() throws Exception {
    ScriptedJob job =
        ScriptedJob.start(output(), ScriptedFeed.waitingAt(1), state, 1, NO_TIMED_CHECKPOINTS);
    ScriptedJob.await(() -> read("rejected", 0, "read_uncommitted").size() == 1);
    fenceProducers(":notes");
    job.checkpoint();

    assertThatThrownBy(job::awaitEnd)
        .hasStackTraceContaining("records for topic " + topic + "-rejected are lost");
  }

  @Test
  void aCommittedTransactionThatIsRefusedOnRestoreIsNoLoss() throws Exception {
    ScriptedJob job =
        ScriptedJob.start(output(), ScriptedFeed.waitingAt(2), state, 1, NO_TIMED_CHECKPOINTS);
    ScriptedJob.await(() -> read("rejected", 0, "read_uncommitted").size() == 2);
    String savepoint = job.stop(state);
    fenceProducers(":");

    ScriptedJob.start(output(), ScriptedFeed.steady(), state, 1, ScriptedJob.from(savepoint))
        .awaitEnd();
    assertWholeFeed();
  }

  @Test
  void anOutageWithinTheTransactionTimeoutLosesNothing() throws Exception {
    ScriptedJob job =
        ScriptedJob.start(output(), ScriptedFeed.waitingAt(1), state, 1, NO_TIMED_CHECKPOINTS);
    ScriptedJob.await(() -> read("rejected", 0, "read_uncommitted").size() == 1);
    String savepoint = job.crashBeforeCommit(state);
    assertThat(read("rejected", 0, "read_committed")).isEmpty();

    ScriptedJob.start(output(), ScriptedFeed.steady(), state, 2, ScriptedJob.from(savepoint))
        .awaitEnd();
    assertWholeFeed();
  }

  @Test
  void anOutageLongerThanTheTransactionTimeoutIsReportedAsALoss() throws Exception {
    ScriptedJob job =
        ScriptedJob.start(output(), ScriptedFeed.waitingAt(1), state, 1, NO_TIMED_CHECKPOINTS);
    ScriptedJob.await(() -> read("rejected", 0, "read_uncommitted").size() == 1);
    String savepoint = job.crashBeforeCommit(state);
    fenceProducers(":");

    ScriptedJob resumed =
        ScriptedJob.start(output(), ScriptedFeed.steady(), state, 1, ScriptedJob.from(savepoint));
    assertThatThrownBy(resumed::awaitEnd)
        .hasStackTraceContaining("are lost: Kafka aborted transaction batchmill:" + topic);
  }

  @Test
  void aCheckpointThatComesAfterTheTransactionTimeoutFailsAndLosesNothing() throws Exception {
    Map<String, String> kafka = new HashMap<>(TestBroker.kafka());
    kafka.put("transaction.timeout.ms", "1000");
    ScriptedJob job =
        ScriptedJob.start(
            output(topic, kafka), ScriptedFeed.waitingAt(1), state, 1, NO_TIMED_CHECKPOINTS);
    ScriptedJob.await(() -> !transactions(":notes", TransactionState.COMPLETE_ABORT).isEmpty());

    assertThatThrownBy(job::checkpoint).isInstanceOf(ExecutionException.class);
    assertThatThrownBy(job::awaitEnd).hasStackTraceContaining("transaction");
    ScriptedJob.start(output(), ScriptedFeed.steady(), state, 1, Map.of()).awaitEnd();
    assertWholeFeed();
  }

  @Test
  void aJobLeavesAloneTheTransactionsOfAnotherWithASimilarName() throws Exception {
    ScriptedJob job =
        ScriptedJob.start(output(), ScriptedFeed.waitingAt(2), state, 1, NO_TIMED_CHECKPOINTS);
    ScriptedJob.await(() -> read("rejected", 0, "read_uncommitted").size() == 2);
    String startOfName = topic.substring(0, topic.length() - 1);
    ScriptedJob.start(
            output(startOfName, TestBroker.kafka()),
            ScriptedFeed.crashingTwice(),
            state,
            2,
            Map.of())
        .awaitEnd();

    ScriptedJob.start(output(), ScriptedFeed.steady(), state, 1, ScriptedJob.from(job.stop(state)))
        .awaitEnd();
    assertWholeFeed();
  }

  @Test
  void aWriterThatWakesToFindASuccessorGivesWay() throws Exception {
    ScriptedJob paused =
        ScriptedJob.start(output(), ScriptedFeed.waitingAt(0), state, 1, NO_TIMED_CHECKPOINTS);
    ScriptedJob.await(() -> transactions(":", TransactionState.EMPTY).size() == 4);
    // This is what a new writer does. A real one cannot start in the same JVM.
    admin.fenceProducers(List.of("batchmill:" + topic + ":notes:lease-0")).all().get();
    try (var successor = transactionalProducer("batchmill:" + topic + ":notes-0-0")) {
      successor.send(new ProducerRecord<>(topic + "-rejected", "note")).get();
      Thread.sleep(FencingToken.RECHECK_MILLIS);

      assertThatThrownBy(paused::checkpoint).isInstanceOf(ExecutionException.class);
      assertThatThrownBy(paused::awaitEnd).hasStackTraceContaining("another writer has taken over");
      successor.commitTransaction();
    }
  }

  @Test
  void aJobThatAnotherHasOvertakenBeforeItsFirstBatchIsRefused() throws Exception {
    String savepoint =
        ScriptedJob.start(output(), ScriptedFeed.waitingAt(0), state, 1, Map.of()).stop(state);
    ScriptedJob.start(output(), ScriptedFeed.steady(), state, 1, Map.of()).awaitEnd();
    ScriptedJob overtaken =
        ScriptedJob.start(output(), ScriptedFeed.steady(), state, 1, ScriptedJob.from(savepoint));
    assertThatThrownBy(overtaken::awaitEnd)
        .hasStackTraceContaining("holds batches that this job's state does not know");
    assertPartition("train", 0);
  }

  @Test
  void abortedBatchesDoNotCountAsAnEarlierRun() {
    output().prepare(false);
    try (var producer = transactionalProducer(topic)) {
      var unused = producer.send(new ProducerRecord<>(topic + "-val", "0", "batch"));
      producer.flush();
      producer.abortTransaction();
    }
    output().prepare(false);
    assertThat(read("val", 0, "read_committed")).isEmpty();
  }

  private static KafkaProducer<String, String> transactionalProducer(String id) {
    Map<String, Object> config =
        Map.of("bootstrap.servers", TestBroker.bootstrapServers(), "transactional.id", id);
    var producer = new KafkaProducer<>(config, new StringSerializer(), new StringSerializer());
    producer.initTransactions();
    producer.beginTransaction();
    return producer;
  }

  /** Aborts the open transactions and retires their producers, as their timeout does. */
  private void fenceProducers(String suffix) throws Exception {
    List<String> ids =
        transactions(
            suffix,
            TransactionState.ONGOING,
            TransactionState.COMPLETE_COMMIT,
            TransactionState.PREPARE_COMMIT);
    assertThat(ids).isNotEmpty();
    admin.fenceProducers(ids).all().get();
  }

  private List<String> transactions(String suffix, TransactionState... states) throws Exception {
    return admin
        .listTransactions(new ListTransactionsOptions().filterStates(List.of(states)))
        .all()
        .get()
        .stream()
        .map(TransactionListing::transactionalId)
        .filter(id -> id.startsWith("batchmill:" + topic + suffix))
        .toList();
  }

  private OutputConnector output() {
    return output(topic, TestBroker.kafka());
  }

  private OutputConnector output(String name, Map<String, String> kafka) {
    return OutputConnector.choose(
        new OptionReader(Map.of("topic", name, "partitions", 3)),
        state,
        kafka,
        ScriptedFeed.SPLITS,
        true);
  }

  private void assertWholeFeed() {
    for (String split : ScriptedFeed.SPLITS) {
      for (int partition = 0; partition < 3; partition++) {
        assertPartition(split, partition);
      }
    }
    var dictionary = read("dictionary", 0, "read_committed");
    assertThat(dictionary)
        .map(r -> text(r.value()))
        .isEqualTo(ScriptedFeed.lines(Note.Kind.DICTIONARY));
    assertThat(text(dictionary.get(1).key())).isEqualTo("token/é1");
    assertThat(read("rejected", 0, "read_committed"))
        .map(r -> text(r.value()))
        .isEqualTo(ScriptedFeed.lines(Note.Kind.REJECTED));
  }

  private void assertPartition(String split, int partition) {
    var all = read(split, partition, "read_committed");
    assertThat(all).allMatch(record -> "3".equals(header(record, "partitions")));
    var records = all.iterator();
    for (long step = partition; step < ScriptedFeed.steps(split); step += 3) {
      boolean large = step == ScriptedFeed.LARGE_STEP;
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      for (int part = 0; part < (large ? 3 : 1); part++) {
        var record = records.next();
        assertThat(text(record.key())).isEqualTo(String.valueOf(step));
        assertThat(header(record, "part")).isEqualTo(large ? String.valueOf(part) : null);
        assertThat(header(record, "parts")).isEqualTo(large ? "3" : null);
        bytes.writeBytes(record.value());
      }
      assertThat(bytes.toByteArray()).isEqualTo(ScriptedFeed.bytes(split, step));
    }
    var end = records.next();
    assertThat(end.value()).isEmpty();
    assertThat(header(end, "end")).isEqualTo(String.valueOf(ScriptedFeed.steps(split)));
    assertThat(records).isExhausted();
  }

  private List<ConsumerRecord<byte[], byte[]>> read(String suffix, int number, String isolation) {
    TopicPartition partition = new TopicPartition(topic + "-" + suffix, number);
    Map<String, Object> config =
        Map.of(
            "bootstrap.servers",
            TestBroker.bootstrapServers(),
            "isolation.level",
            isolation,
            "auto.offset.reset",
            "earliest",
            "fetch.max.wait.ms",
            10);
    List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
    try (var consumer =
        new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
      consumer.assign(List.of(partition));
      long end = consumer.endOffsets(List.of(partition)).get(partition);
      while (consumer.position(partition) < end) {
        consumer.poll(Duration.ofMillis(20)).forEach(records::add);
      }
    }
    return records;
  }

  private static String header(ConsumerRecord<?, ?> record, String name) {
    Header header = record.headers().lastHeader(name);
    return header == null ? null : text(header.value());
  }

  private static String text(byte[] bytes) {
    return new String(bytes, UTF_8);
  }

  @ParameterizedTest
  @CsvSource({"2 h, 7200000, 7200005", "forever, -1, 9223372036854775807"})
  void retentionIsForBatchesAndMirroredFeaturesOutliveThem(
      String retention, String millis, String lag) throws Exception {
    OptionReader options = new OptionReader(Map.of("topic", topic, "retention", retention));
    OutputConnector.choose(options, state, TestBroker.kafka(), List.of("train"), false)
        .mirroringFeatures(5)
        .prepare(false);
    assertThat(setting(topic, "retention.ms")).isEqualTo(millis);
    assertThat(setting(topic + "-rejected", "retention.ms")).isNotEqualTo(millis);
    assertThat(setting(topic + "-features", "min.compaction.lag.ms")).isEqualTo(lag);
    try (KafkaCluster cluster = new KafkaCluster(TestBroker.kafka())) {
      assertThat(CleanupPolicyCheck.otherRetentions(cluster, List.of(topic, topic + "-absent"), 9))
          .singleElement()
          .asString()
          .contains("keeps its retention.ms=" + millis);
    }
  }

  private String setting(String name, String key) throws Exception {
    while (!admin.listTopics().names().get().contains(name)) {
      Thread.sleep(10);
    }
    var resource = new ConfigResource(ConfigResource.Type.TOPIC, name);
    return admin.describeConfigs(List.of(resource)).all().get().get(resource).get(key).value();
  }
}
