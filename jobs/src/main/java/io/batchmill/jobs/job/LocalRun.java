package io.batchmill.jobs.job;

import io.batchmill.disk.TemporaryFolder;
import io.batchmill.operators.feed.CheckpointDemand;
import io.batchmill.operators.settings.SettingException;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.accumulators.AccumulatorHelper;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ConfigurationUtils;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.ResourceManagerOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.configuration.WebOptions;
import org.apache.flink.core.execution.CheckpointType;
import org.apache.flink.core.execution.RecoveryClaimMode;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.client.JobExecutionException;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.state.rocksdb.RocksDBOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.function.FunctionUtils;
import org.rocksdb.NativeLibraryLoader;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A job on a Flink cluster inside this process, which listens on 127.0.0.1 only. */
public final class LocalRun implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(LocalRun.class);
  private static final String LOOPBACK = "127.0.0.1";

  /** The time between the checkpoints that no task has asked for. */
  private static final Duration QUIET_INTERVAL = Duration.ofSeconds(30);

  private static final Map<String, String> DEFAULTS =
      Map.of(
          "parallelism.default", "1",
          "restart-strategy.type", "exponential-delay",
          "restart-strategy.exponential-delay.initial-backoff", "200 ms",
          "restart-strategy.exponential-delay.backoff-multiplier", "2",
          "restart-strategy.exponential-delay.attempts-before-reset-backoff", "5",
          "restart-strategy.exponential-delay.reset-backoff-threshold", "10 min",
          "execution.checkpointing.externalized-checkpoint-retention", "RETAIN_ON_CANCELLATION",
          "taskmanager.memory.managed.size", "512 mb",
          // No heartbeat is lost within one process, and a laptop that sleeps must not fail the
          // job.
          "heartbeat.timeout", "1 d",
          // Heartbeats bring the counts of a running job.
          "heartbeat.interval", "1 s");

  private final StateFolder state;
  private final MiniCluster cluster;
  private final JobID id;
  private final CheckpointPacer pacer;

  /** The cluster, the locks on the outputs and the folders, in the order of closing. */
  private final Deque<AutoCloseable> resources;

  private volatile boolean stopping;

  private LocalRun(
      StateFolder state,
      MiniCluster cluster,
      JobID id,
      CheckpointPacer pacer,
      Deque<AutoCloseable> resources) {
    this.state = state;
    this.cluster = cluster;
    this.id = id;
    this.pacer = pacer;
    this.resources = resources;
  }

  /** Starts the job, from the latest checkpoint in its {@code state-dir} if there is one. */
  public static LocalRun start(Job job) throws Exception {
    return start(job, false);
  }

  /**
   * Starts the job anew, in place of its state and of what its folders hold of earlier runs. It
   * deletes those only once it has checked the inputs and outputs, and holds their locks.
   */
  public static LocalRun overwrite(Job job) throws Exception {
    if (job.flink().contains(StateRecoveryOptions.SAVEPOINT_PATH)) {
      throw new SettingException(
          "--overwrite starts anew, so it cannot be given together with flink."
              + StateRecoveryOptions.SAVEPOINT_PATH.key());
    }
    return start(job, true);
  }

  private static LocalRun start(Job job, boolean overwrite) throws Exception {
    job.feeds().get(0).feed().settings().kernels().open().close();
    Deque<AutoCloseable> resources = new ArrayDeque<>();
    try {
      List<String> temporary = temporaryFolders(job, resources);
      StateFolder state =
          new StateFolder(job.stateDir().orElse(Path.of(temporary.get(0), "state")));
      resources.push(state);
      Configuration config = configuration(job, state, temporary);
      if (!overwrite) {
        resumeFromLatestCheckpoint(state, config);
      }
      StreamExecutionEnvironment env = new StreamExecutionEnvironment(config);
      boolean resuming = config.contains(StateRecoveryOptions.SAVEPOINT_PATH);
      job.attach(env, resuming);
      for (ConfiguredFeed feed : job.feeds()) {
        resources.push(feed.output().lock());
      }
      if (overwrite) {
        deleteEarlierRun(job, state);
      }
      JobGraph graph = job.prepare(env, resuming).getJobGraph();
      MiniCluster cluster =
          new MiniCluster(
              new MiniClusterConfiguration.Builder()
                  .setConfiguration(config)
                  .setCommonBindAddress(LOOPBACK)
                  .setNumSlotsPerTaskManager(graph.getMaximumParallelism())
                  .build());
      resources.push(cluster);
      CompletableFuture<Void> rocksDb =
          CompletableFuture.runAsync(() -> unpackRocksDb(temporary.get(0)));
      resources.push(rocksDb::join);
      cluster.start();
      JobID id = graph.getJobID();
      CheckpointPacer pacer =
          new CheckpointPacer(
              new CheckpointDemand(id),
              () -> cluster.triggerCheckpoint(id, CheckpointType.CONFIGURED),
              job.flink().get(CheckpointingOptions.CHECKPOINTING_INTERVAL));
      resources.push(pacer);
      if (isPaced(job)) {
        pacer.start();
      }
      cluster.submitJob(graph).get();
      return new LocalRun(state, cluster, id, pacer, resources);
    } catch (Exception e) {
      IOUtils.closeAllQuietly(resources);
      throw e;
    }
  }

  /** The first task would do this while the others wait, and reports any failure when it does. */
  private static void unpackRocksDb(String folder) {
    try {
      NativeLibraryLoader.getInstance().loadLibrary(folder);
    } catch (IOException | RuntimeException | LinkageError e) {
      log.debug("cannot load RocksDB ahead of the job", e);
    }
  }

  /** A job file that says when checkpoints come gets them from Flink's own timer. */
  private static boolean isPaced(Job job) {
    return Stream.of(
            CheckpointingOptions.CHECKPOINTING_INTERVAL,
            CheckpointingOptions.CHECKPOINTING_INTERVAL_DURING_BACKLOG,
            CheckpointingOptions.MIN_PAUSE_BETWEEN_CHECKPOINTS)
        .noneMatch(job.flinkOfFile()::contains);
  }

  /** The state goes first, so that no later run can resume into a half-emptied folder. */
  private static void deleteEarlierRun(Job job, StateFolder state) throws IOException {
    for (ConfiguredFeed feed : job.feeds()) {
      feed.output().requireReplaceable();
    }
    state.deleteState();
    for (ConfiguredFeed feed : job.feeds()) {
      feed.output().deleteEarlierRun();
    }
  }

  /** Makes a folder in each of Flink's temporary folders, so that all its files are in ours. */
  private static List<String> temporaryFolders(Job job, Deque<AutoCloseable> resources)
      throws IOException {
    List<String> paths = new ArrayList<>();
    for (String parent : ConfigurationUtils.parseTempDirectories(job.flink())) {
      TemporaryFolder folder = TemporaryFolder.in(Path.of(parent));
      resources.push(folder);
      paths.add(folder.path().toString());
    }
    return paths;
  }

  private static Configuration configuration(Job job, StateFolder state, List<String> temporary) {
    Configuration config = Configuration.fromMap(DEFAULTS);
    config.set(WebOptions.TMP_DIR, temporary.get(0));
    // Each RocksDB would keep four threads to copy its files to a local folder.
    config.set(RocksDBOptions.CHECKPOINT_TRANSFER_THREAD_NUM, 1);
    // The only job's only client and its slots are all in this process.
    config.set(RestOptions.SERVER_NUM_THREADS, 2);
    config.set(JobManagerOptions.JOB_MANAGER_FUTURE_POOL_SIZE, 1);
    config.set(ResourceManagerOptions.REQUIREMENTS_CHECK_DELAY, Duration.ZERO);
    config.set(CheckpointingOptions.CHECKPOINTS_DIRECTORY, StateFolder.forFlink(state.path()));
    config.addAll(job.flink());
    if (isPaced(job)) {
      config.set(CheckpointingOptions.CHECKPOINTING_INTERVAL, QUIET_INTERVAL);
    }
    config.set(CoreOptions.TMP_DIRS, String.join(",", temporary));
    // Flink also finds this key set when only rest.port is, so a user's port is respected.
    if (!config.contains(RestOptions.BIND_PORT)) {
      config.set(RestOptions.BIND_PORT, "8081-8180");
    }
    if (!config.contains(TaskManagerOptions.NETWORK_MEMORY_MAX)
        && !config.contains(TaskManagerOptions.NETWORK_MEMORY_MIN)) {
      // Each of a feed's exchanges has a channel between any two subtasks.
      long parallelism = config.get(CoreOptions.DEFAULT_PARALLELISM);
      config.set(
          TaskManagerOptions.NETWORK_MEMORY_MAX,
          MemorySize.ofMebiBytes(32 + job.feeds().size() * parallelism * (24 + 2 * parallelism)));
      config.set(
          TaskManagerOptions.NETWORK_MEMORY_MIN, config.get(TaskManagerOptions.NETWORK_MEMORY_MAX));
    }
    for (ConfigOption<String> host :
        List.of(
            RestOptions.ADDRESS,
            RestOptions.BIND_ADDRESS,
            JobManagerOptions.BIND_HOST,
            TaskManagerOptions.BIND_HOST,
            TaskManagerOptions.HOST)) {
      config.set(host, LOOPBACK);
    }
    config.set(WebOptions.SUBMIT_ENABLE, false);
    return config;
  }

  private static void resumeFromLatestCheckpoint(StateFolder state, Configuration config)
      throws IOException {
    state
        .latestCheckpoint()
        .filter(unused -> !config.contains(StateRecoveryOptions.SAVEPOINT_PATH))
        .ifPresent(
            checkpoint -> {
              log.info("resuming from {}", checkpoint);
              config.set(StateRecoveryOptions.SAVEPOINT_PATH, StateFolder.forFlink(checkpoint));
              config.set(StateRecoveryOptions.RESTORE_MODE, RecoveryClaimMode.CLAIM);
            });
  }

  public URI webAddress() {
    return cluster.getRestAddress().join();
  }

  /** Completes when the job ends, with its counts as "feed/name", or with its failure. */
  public CompletableFuture<Map<String, Object>> result() {
    return cluster
        .requestJobResult(id)
        .thenApply(
            result -> {
              try {
                Map<String, Object> counts =
                    result
                        .toJobExecutionResult(getClass().getClassLoader())
                        .getAllAccumulatorResults();
                if (!stopping) {
                  state.discardCheckpoints();
                }
                return counts;
              } catch (JobExecutionException | IOException | ClassNotFoundException e) {
                throw new CompletionException(e);
              }
            });
  }

  /** The counts so far, as "feed/name". A job that is starting or restarting has none. */
  public CompletableFuture<Map<String, Object>> counts() {
    return cluster
        .getExecutionGraph(id)
        .thenApply(
            FunctionUtils.uncheckedFunction(
                graph ->
                    AccumulatorHelper.deserializeAndUnwrapAccumulators(
                        graph.getAccumulatorsSerialized(), getClass().getClassLoader())));
  }

  public MiniCluster cluster() {
    return cluster;
  }

  public JobID id() {
    return id;
  }

  /**
   * Stops the job with a savepoint in its state folder, from which it can resume at any later time.
   * {@link #close} alone may come between a checkpoint and its commit, and leave a transaction to
   * time out.
   *
   * @return whether it could
   */
  public boolean stopWithSavepoint() throws InterruptedException {
    log.info("Stopping with a savepoint; a second Ctrl-C does not wait for it.");
    stopping = true;
    // The savepoint must be the last state.
    pacer.close();
    try {
      cluster
          .stopWithSavepoint(
              id, StateFolder.forFlink(state.path()), false, SavepointFormatType.NATIVE)
          .get(1, TimeUnit.MINUTES);
      cluster.requestJobResult(id).get(1, TimeUnit.MINUTES);
      return true;
    } catch (ExecutionException | TimeoutException e) {
      log.warn("the job could not stop with a savepoint; resume it within transaction.timeout.ms");
      return false;
    }
  }

  /** Stops the job, and keeps its latest checkpoint and its counts. */
  public void cancel() {
    IOUtils.closeQuietly(
        () ->
            cluster
                .cancelJob(id)
                .thenCompose(unused -> cluster.requestJobResult(id))
                .get(10, TimeUnit.SECONDS));
  }

  @Override
  public synchronized void close() {
    // Tasks that lose their cluster would report failures.
    cancel();
    IOUtils.closeAllQuietly(resources);
  }
}
