package io.batchmill.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;

/** A job file on the cluster, from one submission to the next. */
final class ClusterJob {
  private static final List<String> ENDED = List.of("FAILED", "CANCELED", "FINISHED");

  private final FlinkCluster cluster;
  private final List<String> arguments;
  private final Map<String, String> variables;
  private String id;

  /** The arguments are the jar's: a job file, and overrides. */
  ClusterJob(FlinkCluster cluster, List<String> arguments, Map<String, String> variables) {
    this.cluster = cluster;
    this.arguments = arguments;
    this.variables = variables;
  }

  /** A job from Kafka to the {@link LiveRun#TROUBLED} topics, which never ends. */
  static ClusterJob onTopics(FlinkCluster cluster, KafkaBrokers kafka, String jobFile) {
    String brokers = "kafka.bootstrap.servers=" + kafka.settings.get("bootstrap.servers");
    return new ClusterJob(
        cluster,
        List.of("src/test/resources/" + jobFile, "-D", brokers),
        Map.of("RUN", LiveRun.TROUBLED, "UNTIL", "never"));
  }

  /** The same job over the input so far, into the {@link LiveRun#CALM} topics. */
  ClusterJob calm() {
    return new ClusterJob(cluster, arguments, Map.of("RUN", LiveRun.CALM, "UNTIL", "end"));
  }

  /** Runs it to its end by {@code batchmill run}, apart from the cluster. */
  void runLocally(Path log) throws Exception {
    List<String> line = new ArrayList<>(List.of(Jvm.BATCHMILL, "run"));
    line.addAll(arguments);
    Jvm.withAllLibraries(log, variables, line).awaitSuccess();
  }

  FlinkCluster.Reply flinkRun(List<String> flags, String... overrides) throws Exception {
    List<String> line = new ArrayList<>(List.of("run"));
    line.addAll(flags);
    line.add(FlinkCluster.JAR.toString());
    line.addAll(arguments);
    line.addAll(List.of(overrides));
    return cluster.flink(variables, line);
  }

  void submit(int expectedParallelism, String... flags) throws Exception {
    id = flinkRun(List.of(flags)).find("submitted with JobID (\\w+)");
    assertThat(vertices().mapToInt(vertex -> vertex.path("parallelism").asInt()).max())
        .hasValue(expectedParallelism);
  }

  void startApplication(String... flags) throws Exception {
    id = new JobID().toString();
    List<String> line =
        new ArrayList<>(
            List.of("--job-classname", "io.batchmill.jobs.job.ClusterRun", "--job-id", id));
    line.addAll(List.of(flags));
    line.addAll(arguments);
    cluster.startApplication(variables, line);
  }

  /** Flink's statistics of checkpoints and restores, since its JobManager took the job on. */
  JsonNode checkpoints() throws Exception {
    return cluster.get("/jobs/" + id + "/checkpoints");
  }

  private String state() throws Exception {
    assertThat(cluster.jobManager().jvm().isAlive()).as("the JobManager is alive").isTrue();
    return cluster.get("/jobs/" + id + "/status").path("status").asText();
  }

  private Stream<JsonNode> vertices() throws Exception {
    return cluster.get("/jobs/" + id).path("vertices").valueStream();
  }

  /** Returns the savepoint. A failover spoils an attempt, and the job then runs on. */
  String stop() throws Exception {
    for (int attempt = 1; ; attempt++) {
      awaitTasks();
      FlinkCluster.Reply reply = cluster.flink(Map.of(), List.of("stop", id));
      if (reply.status() == 0 || attempt == 3) {
        return reply.find("Savepoint completed. Path: (\\S+)");
      }
      System.out.println("The stop failed, and is tried again");
    }
  }

  void awaitTasks() throws Exception {
    await(
        "all tasks run",
        () ->
            vertices()
                .map(vertex -> vertex.path("status").asText())
                .distinct()
                .toList()
                .equals(List.of("RUNNING")));
  }

  void awaitEnd() throws Exception {
    Await.until("the job has ended", () -> ENDED.contains(state()));
    assertThat(state()).as("the job's state; see jobmanager.log").isEqualTo("FINISHED");
  }

  /** Waits while the job lives. */
  void await(String what, Callable<Boolean> condition) throws Exception {
    Await.until(
        what,
        () -> {
          assertThat(state()).as("the job's state; see jobmanager.log").isNotIn(ENDED);
          return condition.call();
        });
  }

  /** The TaskManagers that run a subtask of a sink of batches. */
  List<FlinkCluster.Member> publishers() throws Exception {
    Set<String> hosts = new HashSet<>();
    for (JsonNode vertex : vertices().toList()) {
      if (vertex.path("name").asText().contains("publish batches")) {
        hosts.addAll(
            cluster
                .get("/jobs/" + id + "/vertices/" + vertex.path("id").asText())
                .findValuesAsText("taskmanager-id"));
      }
    }
    return cluster.taskManagers.stream().filter(each -> hosts.contains(each.name())).toList();
  }
}
