package io.batchmill.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.batchmill.cli.demo.DemoData;
import io.batchmill.connectors.reader.BatchReader;
import io.batchmill.testing.TestBroker;
import io.batchmill.testing.TestJob;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** After any end, the same {@code run} command again finishes what an undisturbed one makes. */
@Tag("integration")
class ResumeTest {
  private static final String JOB =
      """
      state-dir: state
      flink: {rest.bind-port: 0, execution.checkpointing.interval: 200 ms, web.refresh-interval: 20 ms}
      kafka: {bootstrap.servers: "%s"}
      feeds:
        edges:
          kind: graph
          input: {file: ../edges.jsonl}
          output: %s
          node-ids: dense
          fanouts: [3, 2]
          negatives: 1
          batch-size: 500
          epochs: 50
      """;

  @TempDir static Path root;
  private static Path undisturbed;
  private static List<String> expected;

  @BeforeAll
  static void runUndisturbed() throws IOException {
    Files.write(
        root.resolve("edges.jsonl"),
        Stream.concat(Stream.of("{broken"), DemoData.edges(1).limit(20_000)).toList());
    Path job = job("calm", "{dir: out}");
    assertThat(Call.of("run", job).status()).isZero();
    undisturbed = job.resolveSibling("out");
    expected = TestJob.digests(TestJob.batches(undisturbed.resolve("train")));
    assertThat(expected).hasSize(2000);
  }

  private static Path job(String name, String output) throws IOException {
    return Files.writeString(
        Files.createDirectories(root.resolve(name)).resolve("job.yaml"),
        JOB.formatted(TestBroker.bootstrapServers(), output));
  }

  @Test
  void aKilledRunIntoAFolder() throws Exception {
    Path job = job("killed", "{dir: out}");
    Path out = job.resolveSibling("out");
    try (CliProcess run = CliProcess.start(root, "run", job)) {
      run.await(() -> Files.exists(out.resolve("train/000000000.safetensors")));
      assertThat(Call.of("run", job).err()).contains("another run is using the state");
      Call second = Call.of("run", job, "-D", "state-dir=", "-D", "seed=2");
      assertThat(second.err()).contains("another run or feed is writing to " + out);
      assertThat(second.status()).isEqualTo(2);
      assertThat(Call.of("run", job, "--overwrite").err()).contains("another run is using");
      assertThat(Call.of("run", job, "--overwrite", "-D", "state-dir=").err())
          .contains("another run or feed is writing to " + out);
    }
    assertThat(out.resolve("summary.json")).as("it was killed before its end").doesNotExist();

    Call stateless = Call.of("run", job, "-D", "state-dir=");
    assertThat(stateless.err()).contains("already holds batches");
    assertThat(stateless.status()).isEqualTo(2);
    assertFinishes(job);
    assertThat(Call.of("run", job).err()).contains("already holds batches");
  }

  @Test
  void aRunIntoATopicThatIsKilledAndThenInterrupted() throws Exception {
    String topic = TestBroker.unusedName("resumed");
    Path job = job("interrupted", "{topic: " + topic + "}");
    try (CliProcess run = CliProcess.start(root, "run", job)) {
      run.awaitRunning();
      try (BatchReader reader = BatchReader.ofTopic(TestBroker.kafka(), topic)) {
        run.await(() -> reader.next(Duration.ofMillis(20)).isPresent());
      }
    }
    try (CliProcess run = CliProcess.start(root, "run", job)) {
      run.awaitRunning();
      assertThat(run.interrupt()).isEqualTo(143);
      assertThat(run.output())
          .contains("resuming from", "Stopped.\nedges: read 20,001")
          .doesNotContain("warning", "error", "\tat ");
    }
    assertThat(root.resolve("tmp")).as("what the killed run left is gone").isEmptyDirectory();
    Call overwrite = Call.of("run", job, "--overwrite");
    assertThat(overwrite.err()).contains("already holds", "--overwrite replaces only folders");
    assertThat(overwrite.status()).isEqualTo(2);
    assertThat(job.resolveSibling("state"))
        .isDirectoryRecursivelyContaining("glob:**/savepoint-*/_metadata");

    assertThat(Call.of("run", job).out()).contains("read 20,001", "batches 2,000");
    assertThat(TestJob.digests(TestJob.batches(topic))).isEqualTo(expected);
    assertThat(TestJob.jsonRecords(topic + "-dictionary"))
        .isEqualTo(TestJob.jsonLines(undisturbed.resolve("dictionary.jsonl")));
    assertThat(TestJob.jsonRecords(topic + "-rejected")).hasSize(1);
  }

  @Test
  void overwriteReplacesAKilledRunAndLeavesTheUsersFiles() throws Exception {
    Path job = job("replaced", "{dir: out}");
    Path out = job.resolveSibling("out");
    Path state = job.resolveSibling("state");
    Path oldBatch = out.resolve("old/000000000.safetensors");
    try (CliProcess run =
        CliProcess.start(
            root, "run", job, "-D", "seed=2", "-D", "feeds.edges.splits={train: 0.5, old: 0.5}")) {
      run.await(() -> Files.exists(oldBatch));
    }
    byte[] batch = Files.readAllBytes(oldBatch);
    List<Path> own =
        List.of(
            out.resolve("notes.txt"),
            out.resolve("features.jsonl"),
            out.resolve("train/model.safetensors"),
            out.resolve("weights/100.safetensors"),
            out.resolve("copy-of-old/000000000.safetensors"),
            state.resolve("notes.txt"),
            state.resolve("0123456789abcdef0123456789abcdef/notes.txt"),
            state.resolve("serve/0/chk-7/_metadata"));
    for (Path file : own) {
      Files.createDirectories(file.getParent());
      Files.write(file, batch);
    }
    List<Path> oldState = jobFolders(state);
    assertThat(oldState).hasSize(1);

    for (String wrong :
        List.of(
            "feeds.edges.input.file=gone.csv", "flink.execution.state-recovery.path=" + state)) {
      assertThat(Call.of("run", job, "--overwrite", "-D", wrong).status()).isEqualTo(2);
    }
    assertThat(oldBatch).as("a job that cannot start deletes nothing").exists();

    Call call = Call.of("run", job, "--overwrite", "-D", "feeds.edges.epochs=1");
    assertThat(call.out()).as(call.err()).contains("read 20,001", "batches 40");
    assertThat(own).allSatisfy(file -> assertThat(file).hasBinaryContent(batch));
    assertThat(out.resolve("old")).doesNotExist();
    assertThat(jobFolders(state)).doesNotContainAnyElementsOf(oldState);
    Files.delete(out.resolve("train/model.safetensors"));
    assertThat(TestJob.digests(TestJob.batches(out.resolve("train"))))
        .isEqualTo(expected.subList(0, 40));
    for (String file : List.of("dictionary.jsonl", "rejected.jsonl")) {
      assertThat(out.resolve(file)).hasSameBinaryContentAs(undisturbed.resolve(file));
    }
  }

  private static List<Path> jobFolders(Path state) throws IOException {
    try (Stream<Path> children = Files.list(state)) {
      return children.filter(child -> Files.exists(child.resolve("taskowned"))).toList();
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aRunThatRanOutOfSpace() throws Exception {
    Path job = job("full", "{dir: out}");
    Path out = Files.createDirectory(job.resolveSibling("out"));
    Path full = Files.createSymbolicLink(out.resolve("rejected.jsonl"), Path.of("/dev/full"));

    Call failed = Call.of("run", job, "-D", "flink.restart-strategy.type=none");
    assertThat(failed.err()).contains("cannot write to folder " + out, "No space left on device");
    assertThat(failed.status()).isEqualTo(1);
    assertThat(out.resolve("train")).isEmptyDirectory();

    Files.delete(full);
    assertFinishes(job);
  }

  private static void assertFinishes(Path job) {
    Call call = Call.of("run", job);
    assertThat(call.status()).as(call.err()).isZero();
    Path out = job.resolveSibling("out");
    assertThat(TestJob.digests(TestJob.batches(out.resolve("train")))).isEqualTo(expected);
    for (String file : List.of("dictionary.jsonl", "rejected.jsonl", "summary.json")) {
      assertThat(out.resolve(file)).hasSameBinaryContentAs(undisturbed.resolve(file));
    }
  }
}
