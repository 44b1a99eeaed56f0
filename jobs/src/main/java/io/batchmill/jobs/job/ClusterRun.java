package io.batchmill.jobs.job;

import io.batchmill.PublicApi;
import io.batchmill.connectors.kafka.BrokerUnavailableException;
import io.batchmill.connectors.kafka.KafkaCluster;
import io.batchmill.operators.settings.SettingException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.time.Deadline;
import org.apache.flink.client.deployment.application.executors.EmbeddedExecutor;
import org.apache.flink.client.program.ProgramParametrizationException;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.DeploymentOptions;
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
  private static final long RETRY_MILLIS = 2_000;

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
      Job job = Job.loadOnCluster(call.file, call.overrides);
      Configuration given = settingsOf(StreamExecutionEnvironment.getExecutionEnvironment());
      Configuration added =
          additions(job.flinkOfFile(), given, GlobalConfiguration.loadConfiguration());
      env = StreamExecutionEnvironment.getExecutionEnvironment(added);
      Configuration settings = settingsOf(env);
      warnings(job, given, settings).forEach(ClusterRun::warn);
      graph = graphOnceKafkaAnswers(job, added, settings);
    } catch (ParameterException e) {
      throw new ProgramParametrizationException("error: " + UsageError.describe(e, args));
    } catch (SettingException | ConfigException | UncheckedIOException e) {
      // Flink's client prints this exception without a stack trace, and System.exit could end a
      // JobManager.
      throw new ProgramParametrizationException("error: " + e.getMessage());
    }
    env.execute(graph);
  }

  /**
   * Flink's restart strategy does not cover {@code main}, and an application whose {@code main}
   * throws has failed for good. So an application waits for Kafka without limit. {@code flink run}
   * has a user watching, and gives up after a while.
   */
  private static StreamGraph graphOnceKafkaAnswers(
      Job job, Configuration added, Configuration settings)
      throws IOException, InterruptedException {
    boolean application = EmbeddedExecutor.NAME.equals(settings.get(DeploymentOptions.TARGET));
    Deadline deadline = Deadline.fromNow(Duration.ofSeconds(KafkaCluster.JOB_TIMEOUT_SECONDS));
    while (true) {
      try {
        // An attempt that fails leaves its operators in its environment.
        return EarlierRunGuard.graphOf(
            job, StreamExecutionEnvironment.getExecutionEnvironment(added), settings);
      } catch (UncheckedIOException | ConfigException e) {
        if (!BrokerUnavailableException.isCauseOf(e) || (!application && deadline.isOverdue())) {
          throw e;
        }
        warn("trying again: " + e.getMessage());
        Thread.sleep(RETRY_MILLIS);
      }
    }
  }

  private static void warn(String warning) {
    System.err.println("warning: " + warning);
  }

  private static Configuration settingsOf(StreamExecutionEnvironment env) {
    return Configuration.fromMap(env.getConfiguration().toMap());
  }

  /**
   * The settings to add to Flink's own. Batchmill's defaults only fill gaps. The job file's
   * settings override everything but the flags {@code -p} and {@code -s}.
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
