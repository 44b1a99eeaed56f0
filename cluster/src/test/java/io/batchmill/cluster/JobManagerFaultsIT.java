package io.batchmill.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import org.apache.flink.util.FileUtils;
import org.apache.flink.util.function.RunnableWithException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/**
 * A highly available application must outlive its JobManager, and commit what an undisturbed job
 * does. Each new JobManager runs the jar's {@code main} again, and finds the output in use.
 */
@EnabledIfSystemProperty(named = "faults", matches = ".+", disabledReason = "see scripts/faults")
class JobManagerFaultsIT extends Scenario {
  private KafkaBrokers kafka;
  private FlinkCluster cluster;
  private ClusterJob job;
  private LiveRun run;

  JobManagerFaultsIT() throws IOException {
    super("jobmanager");
  }

  @Test
  void killedJobManagersChangeNoByteOfTheOutput() throws Exception {
    cluster = closedAtEnd(FlinkCluster.highlyAvailable(folder));
    kafka = closedAtEnd(KafkaBrokers.one(folder));
    job = ClusterJob.onTopics(cluster, kafka, "graph.yaml");
    job.startApplication();
    job.awaitTasks();
    run = closedAtEnd(new LiveRun(kafka, job));
    run.catchUp();

    report("KILL_JOB_MANAGER", () -> failOver(() -> cluster.jobManager().jvm().crash()));
    report(
        "KILL_JOB_MANAGER_BEFORE_COMMIT",
        () -> failOver(() -> Breakpoint.ABOUT_TO_NOTIFY.crash(cluster.jobManager())));
    report("KILL_JOB_MANAGER_AND_BROKER", () -> failOver(this::killWithBroker));
    report("KILL_JOB_MANAGER_AFTER_RESUME", this::killAfterResume);
    // An application's cluster takes no second job.
    run.finishAndCompare(() -> job.calm().runLocally(folder.resolve("calm.log")));

    job.startApplication();
    assertThat(cluster.jobManager().jvm().awaitExit()).isNotZero();
    assertThat(log())
        .as("the log of an application without state")
        .containsPattern("refuse to start.* to FAILED")
        .contains("already holds batches");
  }

  /** The broker stays away for longer than {@code main} waits for one answer. */
  private void killWithBroker() throws Exception {
    int logged = log().length();
    kafka.nodes.get(0).close();
    cluster.jobManager().jvm().crash();
    job.await(
        "main has missed the broker", () -> log().indexOf("warning: trying again", logged) >= 0);
    kafka.nodes.get(0).start();
  }

  private String log() throws IOException {
    return Files.readString(folder.resolve("jobmanager.log"));
  }

  /** The new JobManager still has the savepoint among its arguments, and must not go back to it. */
  private void killAfterResume() throws Exception {
    String savepoint = job.stop();
    job.startApplication("--fromSavepoint", savepoint);
    run.catchUp();
    job.await("there is a newer checkpoint", () -> latestCheckpoint() > 0);
    FileUtils.deleteDirectory(new File(URI.create(savepoint)));
    failOver(() -> cluster.jobManager().jvm().crash());
  }

  private void failOver(RunnableWithException kill) throws Exception {
    long before = latestCheckpoint();
    assertThat(before).isPositive();
    kill.run();
    job.awaitTasks();
    JsonNode restored = job.checkpoints().at("/latest/restored");
    assertThat(restored.path("id").asLong()).isGreaterThanOrEqualTo(before);
    assertThat(restored.path("is_savepoint").asBoolean()).isFalse();
    System.out.printf("  the next JobManager restored checkpoint %s%n", restored.path("id"));
    run.catchUp();
  }

  private long latestCheckpoint() throws Exception {
    return job.checkpoints().at("/latest/completed/id").asLong();
  }
}
