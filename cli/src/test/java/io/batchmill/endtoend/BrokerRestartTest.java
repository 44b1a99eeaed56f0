package io.batchmill.endtoend;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.batchmill.broker.LocalBroker;
import io.batchmill.cli.Call;
import io.batchmill.connectors.reader.BatchReader;
import io.batchmill.jobs.job.ClusterRun;
import io.batchmill.jobs.job.Job;
import io.batchmill.jobs.job.LocalRun;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A broker that is away for a while, and comes back without the records of one partition. */
@Tag("integration")
class BrokerRestartTest {
  private static final String JOB =
      """
      kafka: {bootstrap.servers: '%s'}
      flink:
        {rest.bind-port: 0, rest.bind-address: 127.0.0.1, jobmanager.bind-host: 127.0.0.1,
         taskmanager.bind-host: 127.0.0.1, parallelism.default: 1}
      feeds:
        lines: {kind: text, input: {format: text, %s}, output: {dir: out}, idle: 200 ms}
      """;

  @TempDir Path folder;

  @Test
  void aJobThatStartsWaitsForItAndOneThatResumesFindsTheLoss() throws Exception {
    Path logs = folder.resolve("broker");
    Path resuming = folder.resolve("resuming");
    String servers;
    try (LocalBroker broker = LocalBroker.start(0, logs)) {
      servers = broker.bootstrapServers();
      publish(servers, "kept", 3);
      publish(servers, "lost", 3);
      String resumed = "state-dir: state\n" + JOB.formatted(servers, "topic: lost");
      Files.writeString(Files.createDirectory(resuming).resolve("job.yaml"), resumed);
      try (LocalRun run = start(resuming);
          BatchReader reader = BatchReader.ofFolder(resuming.resolve("out/train"))) {
        assertThat(reader.next(Duration.ofMinutes(1))).isPresent();
        run.stopWithSavepoint();
      }
    }
    for (File file : logs.resolve("kafka-log/lost-0").toFile().listFiles()) {
      if (!file.getName().equals("partition.metadata")) {
        Files.delete(file.toPath());
      }
    }

    Path job =
        Files.writeString(
            folder.resolve("job.yaml"), JOB.formatted(servers, "topic: kept, until: end"));
    FutureTask<Boolean> starting =
        new FutureTask<>(
            () -> {
              ClusterRun.main(new String[] {job.toString()});
              return true;
            });
    new Thread(starting).start();
    // Longer than one question to Kafka waits.
    Thread.sleep(9_000);
    try (LocalBroker broker = LocalBroker.start(URI.create("//" + servers).getPort(), logs)) {
      starting.get(2, TimeUnit.MINUTES);
      assertThat(folder.resolve("out/summary.json")).content().contains("\"read\" : 3");

      // The log is longer than before, so only its epochs show that it is another.
      publish(broker.bootstrapServers(), "lost", 10);
      try (LocalRun run = start(resuming)) {
        assertThatThrownBy(() -> run.result().get(1, TimeUnit.MINUTES))
            .hasStackTraceContaining("{lost-0=3}, are gone from Kafka: a broker has truncated");
      }
    }
  }

  private static LocalRun start(Path jobFolder) throws Exception {
    return LocalRun.start(
        Job.load(
            jobFolder.resolve("job.yaml"),
            List.of("flink.execution.checkpointing.interval=200ms")));
  }

  private void publish(String servers, String topic, int count) throws IOException {
    Path lines = Files.writeString(folder.resolve("lines.txt"), "to be\n".repeat(count));
    Call call = Call.of("publish", lines, "--topic", topic, "--bootstrap-server", servers);
    assertThat(call.status()).as(call.err()).isZero();
  }
}
