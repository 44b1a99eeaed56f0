package io.batchmill.jobs.job;

import io.batchmill.PublicApi;
import io.batchmill.operators.settings.SettingException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.client.program.ProgramParametrizationException;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.ExternalizedCheckpointRetention;
import org.apache.flink.configuration.GlobalConfiguration;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.kafka.common.config.ConfigException;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

/** The cluster jar's entry point: {@code flink run batchmill-cluster.jar JOB.yaml [-D k=v]...}. */
@PublicApi(only = "main")
public final class ClusterRun {
  @Parameters(paramLabel = "JOB.yaml")
  Path file = Path.of("");

  @Option(names = "-D", paramLabel = "KEY=VALUE")
  List<String> overrides = new ArrayList<>();

  private ClusterRun() {}

  public static void main(String[] args) throws Exception {
    StreamExecutionEnvironment env;
    StreamGraph graph;
    try {
      ClusterRun call = new ClusterRun();
      new CommandLine(call).setExpandAtFiles(false).parseArgs(args);
      Job job = Job.load(call.file, call.overrides);
      Configuration given = settingsOf(StreamExecutionEnvironment.getExecutionEnvironment());
      env =
          StreamExecutionEnvironment.getExecutionEnvironment(
              additions(job.flinkOfFile(), given, GlobalConfiguration.loadConfiguration()));
      Configuration settings = settingsOf(env);
      warnings(job, given, settings).forEach(warning -> System.err.println("warning: " + warning));
      graph = EarlierRunGuard.graphOf(job, env, settings);
    } catch (ParameterException e) {
      throw new ProgramParametrizationException("error: " + WrongCall.describe(e, args));
    } catch (SettingException | ConfigException | UncheckedIOException e) {
      // Flink's client prints this one without a stack trace. An exit could end a JobManager.
      throw new ProgramParametrizationException("error: " + e.getMessage());
    }
    env.execute(graph);
  }

  private static Configuration settingsOf(StreamExecutionEnvironment env) {
    return Configuration.fromMap(env.getConfiguration().toMap());
  }

  /**
   * What to put on top of Flink's settings. Ours fill gaps, and the job file's give way only to
   * {@code -p} and {@code -s}.
   *
   * @param given Flink's config.yaml with the flags of {@code flink run}
   * @param installed config.yaml alone: only the difference shows that there was a {@code -p}
   */
  static Configuration additions(
      Configuration ofJob, Configuration given, Configuration installed) {
    Configuration added = Configuration.fromMap(Job.FLINK_DEFAULTS);
    added.set(
        CheckpointingOptions.EXTERNALIZED_CHECKPOINT_RETENTION,
        ExternalizedCheckpointRetention.RETAIN_ON_CANCELLATION);
    given.keySet().forEach(added::removeKey);
    added.addAll(ofJob);
    if (!given
        .getOptional(CoreOptions.DEFAULT_PARALLELISM)
        .equals(installed.getOptional(CoreOptions.DEFAULT_PARALLELISM))) {
      added.removeConfig(CoreOptions.DEFAULT_PARALLELISM);
    }
    if (given.contains(StateRecoveryOptions.SAVEPOINT_PATH)) {
      added.removeConfig(StateRecoveryOptions.SAVEPOINT_PATH);
    }
    return added;
  }

  private static List<String> warnings(Job job, Configuration given, Configuration settings) {
    List<String> warnings = new ArrayList<>();
    if (job.stateDir().isPresent()) {
      warnings.add("state-dir is for local runs; on a cluster, resume with flink run -s");
    }
    if (!settings.contains(CheckpointingOptions.CHECKPOINTS_DIRECTORY)) {
      warnings.add(
          "execution.checkpointing.dir is not set here. Unless the cluster sets it, checkpoints"
              + " stay in the JobManager's memory and fail as the state grows");
    }
    int parallelism = settings.get(CoreOptions.DEFAULT_PARALLELISM);
    given
        .getOptional(CoreOptions.DEFAULT_PARALLELISM)
        .filter(other -> other != parallelism)
        .ifPresent(
            other ->
                warnings.add(
                    "the parallelism is the job file's %d, not Flink's %d; -D flink.parallelism.default=N after the job file changes it"
                        .formatted(parallelism, other)));
    return warnings;
  }
}
