package io.batchmill.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.batchmill.connectors.kafka.KafkaCluster;
import io.batchmill.kernel.KernelChoice;
import io.batchmill.testing.TestBroker;
import io.batchmill.testing.TestJob;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("integration")
class CheckCommandTest {
  @TempDir Path folder;

  @Test
  void passesAGoodJobAndChangesNothing() throws Exception {
    String edges = TestBroker.newTopic("check-edges", 1);
    String output = TestBroker.unusedName("check-out");
    TestJob.send(
        List.of(
            TestJob.record(edges, 0, null, "{\"src\": 1, \"dst\": 2}"),
            TestJob.record(edges, 0, null, "{")));
    Files.writeString(folder.resolve("text.txt"), "a b c\n".repeat(1500));

    Call call =
        check(
            """
        state-dir: state
        feeds:
          edges: {kind: graph, input: {topic: %s}, output: {topic: %s}, batch-size: 100, fanouts: [5]}
          text: {kind: text, input: {file: text.txt}, output: {dir: out}, batch-size: 32, buckets: [4, 64]}
        """
                .formatted(edges, output));

    assertThat(call.out())
        .contains(
            "1 of the first 2 records would be rejected",
            "none of the first 1,000 records would",
            "1,200 nodes and 1,000 edges",
            "32 rows of 4 tokens",
            "a day, at the input's recent rate of 48 records a day",
            "about 54.8 MB for a million records",
            "The job can start: 0 problems, 1 warning.");
    assertThat(call.status()).isZero();
    assertThat(folder.toFile().list()).containsExactlyInAnyOrder("job.yaml", "text.txt");
    try (KafkaCluster cluster = new KafkaCluster(TestBroker.kafka())) {
      Set<String> topics = cluster.call("list", admin -> admin.listTopics().names().get());
      assertThat(topics).noneMatch(topic -> topic.startsWith(output));
    }
  }

  @Test
  void reportsEveryProblem() throws Exception {
    String used = TestBroker.newTopic("check-used", 1);
    String small = TestBroker.unusedName("check-small");
    TestJob.send(List.of(TestJob.record(used, 0, null, "{\"user\": 1, \"item\": 2}")));
    try (KafkaCluster cluster = new KafkaCluster(TestBroker.kafka())) {
      cluster.call(
          "create",
          admin -> {
            admin
                .createTopics(
                    List.of(
                        new NewTopic(small, 1, (short) 1)
                            .configs(Map.of("max.message.bytes", "2000"))))
                .all()
                .get();
            while (!admin.listTopics().names().get().contains(small)) {
              Thread.sleep(10);
            }
            return small;
          });
    }
    Files.writeString(folder.resolve("rows.jsonl"), "{\"class\": \"cat\"}\n");

    Call call =
        check(
            """
        feeds:
          absent: {kind: graph, input: {topic: check-absent}, output: {topic: %2$s}}
          unmapped: {kind: graph, input: {topic: %1$s}, output: {topic: %1$s}}
          rows: {kind: labelled, input: {file: rows.jsonl}, output: {dir: rows.jsonl/out}}
        """
                .formatted(used, small),
            "-Dkafka.transaction.timeout.ms=3600000");

    assertThat(call.out())
        .contains(
            "refuses a transaction.timeout.ms of 3600000",
            "there is no topic check-absent",
            "a full batch would be refused, as max.message.bytes of " + small + " is 2000",
            "no 'src' field",
            "already holds batches",
            "'label'",
            "rows.jsonl is a file",
            "7 problems");
    assertThat(call.status()).isEqualTo(1);
  }

  @Test
  void wantsStateForAFolderWithBatches() throws IOException {
    Files.writeString(folder.resolve("text.txt"), "a\n");
    Files.createFile(
        Files.createDirectories(folder.resolve("out/train")).resolve("000000000.safetensors"));
    String job =
        "state-dir: state\nfeeds: {text: {kind: text, input: {file: text.txt}, output: {dir: out}}}\n";
    assertThat(check(job).out()).contains("already holds batches", "1 problem,");

    Files.createFile(
        Files.createDirectories(folder.resolve("state/job/chk-3")).resolve("_metadata"));
    assertThat(check(job).out()).contains("resumes from its state", "0 problems");
    assertThat(check(job, "-Dfeeds.text.batchsize=3").status()).isEqualTo(2);

    assumeTrue(
        KernelChoice.describeDevices().toString().contains("unavailable"), "TornadoVM runs here");
    assertThat(check(job, "-Dkernels=tornado").out()).containsPattern("PROBLEM +kernels: ");
  }

  @Test
  void namesNoSecretAndGoesOnWithoutABroker() throws IOException {
    Files.writeString(folder.resolve("text.txt"), "a\n");
    Call call =
        check(
            "feeds: {text: {kind: text, input: {file: text.txt}, output: {topic: check-never}}}\n",
            "-Dkafka.security.protocol=SASL_PLAINTEXT",
            "-Dkafka.sasl.mechanism=PLAIN",
            "-Dkafka.sasl.jaas.config=Module required password hunter2;");

    assertThat(call.out())
        .contains("kafka: Kafka at", "none of the first 1 record", "for want of a broker");
    assertThat(call.toString()).doesNotContain("hunter2");
    assertThat(call.status()).isEqualTo(1);
  }

  private Call check(String yaml, String... more) throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("job.yaml"),
            yaml + "kafka: {bootstrap.servers: '" + TestBroker.bootstrapServers() + "'}\n");
    return Call.of(Stream.concat(Stream.of("check", file.toString()), Stream.of(more)).toArray());
  }
}
