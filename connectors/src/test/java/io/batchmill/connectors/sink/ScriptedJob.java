package io.batchmill.connectors.sink;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.client.JobStatusMessage;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.executiongraph.AccessExecutionGraph;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** A scripted feed and an output, running on a cluster that the tests share. */
record ScriptedJob(JobID id) {
  private static final MiniCluster CLUSTER = startCluster();

  private static MiniCluster startCluster() {
    Configuration config = new Configuration();
    config.set(RestOptions.BIND_ADDRESS, "127.0.0.1");
    config.set(RestOptions.BIND_PORT, "0");
    config.set(JobManagerOptions.BIND_HOST, "127.0.0.1");
    config.set(TaskManagerOptions.BIND_HOST, "127.0.0.1");
    MiniCluster cluster =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(config)
                .setNumSlotsPerTaskManager(3)
                .build());
    try {
      cluster.start();
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
    return cluster;
  }

  /** Starts a job that fails for good if it restarts more often than its feed crashes. */
  static ScriptedJob start(
      OutputConnector output,
      ScriptedFeed feed,
      Path state,
      int parallelism,
      Map<String, String> flink)
      throws Exception {
    Map<String, String> config = new HashMap<>();
    config.put("pipeline.generic-types", "false");
    config.put("state.backend.type", "rocksdb");
    config.put("execution.checkpointing.interval", "100 ms");
    config.put("execution.checkpointing.dir", state.toUri().toString());
    config.put("restart-strategy.type", "fixed-delay");
    config.put("restart-strategy.fixed-delay.attempts", String.valueOf(feed.crashes()));
    config.put("restart-strategy.fixed-delay.delay", "10 ms");
    config.putAll(flink);
    var env = new StreamExecutionEnvironment(Configuration.fromMap(config));
    env.setParallelism(parallelism);
    output.attach("feed", feed.streams(env));
    output.prepare(flink.containsKey(StateRecoveryOptions.SAVEPOINT_PATH.key()));
    return new ScriptedJob(CLUSTER.submitJob(env.getStreamGraph().getJobGraph()).get().getJobID());
  }

  static Map<String, String> from(String savepoint) {
    return Map.of(StateRecoveryOptions.SAVEPOINT_PATH.key(), savepoint);
  }

  static void await(Callable<Boolean> condition) throws Exception {
    while (!condition.call()) {
      Thread.sleep(20);
    }
  }

  void awaitEnd() throws Exception {
    CLUSTER.requestJobResult(id).get().toJobExecutionResult(getClass().getClassLoader());
  }

  /** Flink refuses a checkpoint until every task runs. */
  private void awaitRunning() throws Exception {
    await(
        () -> {
          AccessExecutionGraph graph = CLUSTER.getExecutionGraph(id).get();
          return graph.getState().isGloballyTerminalState()
              || (graph.getState() == JobStatus.RUNNING
                  && graph.getAllVertices().values().stream()
                      .flatMap(vertex -> Stream.of(vertex.getTaskVertices()))
                      .allMatch(task -> task.getExecutionState() == ExecutionState.RUNNING));
        });
  }

  /** Frees the slots that a failed test holds. */
  static void cancelAll() throws Exception {
    for (JobStatusMessage job : CLUSTER.listJobs().get()) {
      if (!job.getJobState().isTerminalState()) {
        CLUSTER.cancelJob(job.getJobId()).get();
      }
    }
  }

  void checkpoint() throws Exception {
    awaitRunning();
    CLUSTER.triggerCheckpoint(id).get();
  }

  /**
   * Takes a savepoint and cancels the job. A savepoint alone commits nothing, so this leaves what a
   * crash before a commit does.
   */
  String crashBeforeCommit(Path state) throws Exception {
    awaitRunning();
    String savepoint =
        CLUSTER.triggerSavepoint(id, state.toString(), false, SavepointFormatType.CANONICAL).get();
    CLUSTER.cancelJob(id).get();
    CLUSTER.requestJobResult(id).get();
    return savepoint;
  }

  String stop(Path state) throws Exception {
    awaitRunning();
    return CLUSTER
        .stopWithSavepoint(id, state.toString(), false, SavepointFormatType.CANONICAL)
        .get();
  }
}
