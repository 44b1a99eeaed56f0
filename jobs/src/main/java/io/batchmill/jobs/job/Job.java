package io.batchmill.jobs.job;

import static java.util.Objects.requireNonNull;

import io.batchmill.connectors.source.InputConnector;
import io.batchmill.jobs.jobfile.JobFile;
import io.batchmill.operators.feed.FeedMessages;
import io.batchmill.operators.feed.FirstReleaseState;
import io.batchmill.operators.feed.SavedFeeds;
import io.batchmill.operators.graph.GraphTopology;
import io.batchmill.options.OptionReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.runtime.jobmanager.HighAvailabilityMode;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamEdge;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamNode;

/**
 * A job file, checked and ready to run.
 *
 * @param flinkOfFile the file's own settings for Flink
 */
public record Job(
    String name, Optional<Path> stateDir, Configuration flinkOfFile, List<ConfiguredFeed> feeds) {
  static final Map<String, String> FLINK_DEFAULTS =
      Map.of(
          "pipeline.generic-types",
          "false",
          "state.backend.type",
          "rocksdb",
          "state.backend.rocksdb.options-factory",
          LazyCompaction.class.getName(),
          "state.backend.rocksdb.use-bloom-filter",
          "true",
          // Columns are stored in their fewest bytes already, so compression gains little.
          "state.backend.rocksdb.compression.per.level",
          "NO_COMPRESSION",
          // RocksDB would log every checkpoint, up to 100 MB for each operator's subtask.
          "state.backend.rocksdb.log.level",
          "WARN_LEVEL",
          "execution.checkpointing.incremental",
          "true",
          "execution.checkpointing.interval",
          "2 s",
          // Records are whole blocks or batches. A longer wait needs a thread for each exchange.
          "execution.buffer-timeout.interval",
          "0 ms",
          // The source emits its own watermarks, so Flink need not keep a timer for them.
          "pipeline.auto-watermark-interval",
          "0 ms");

  /** Loads a job that runs in this process, which takes its file systems from the job file. */
  public static Job load(Path file, List<String> overrides) {
    OptionReader job = JobFile.load(file, overrides);
    FileSystems.configure(Configuration.fromMap(job.mapping("flink").flattened(";")));
    return read(file, job);
  }

  /** Loads a job for a cluster, whose file systems are set up already. */
  static Job loadOnCluster(Path file, List<String> overrides) {
    return read(file, JobFile.load(file, overrides));
  }

  private static Job read(Path file, OptionReader job) {
    String name = String.valueOf(file.getFileName()).replaceFirst("\\.ya?ml$", "");
    return read(name, job, requireNonNull(file.toAbsolutePath().getParent()));
  }

  /** Reads and checks every key. It touches neither brokers nor outputs. */
  public static Job read(String name, OptionReader job, Path folderOfJobFile) {
    job.describe("kafka", "Settings of Kafka's clients", "");
    job.describe("flink", "Settings of Flink", "");
    job.describe("state-dir", "A folder", "");
    job.describe("feeds", "Names, each with a feed's keys", "");
    Map<String, String> kafka = job.mapping("kafka").flattened(",");
    Map<String, String> flink = job.mapping("flink").flattened(";");
    if (job.text("state-dir").filter(dir -> dir.contains("://")).isPresent()) {
      throw job.error(
          "state-dir",
          "must be local or mounted; for a URI, set flink.execution.checkpointing.dir");
    }
    Optional<Path> stateDir =
        job.text("state-dir").map(dir -> folderOfJobFile.resolve(dir).normalize());
    if (stateDir.isPresent()
        && flink.containsKey(CheckpointingOptions.CHECKPOINTS_DIRECTORY.key())) {
      throw job.error("state-dir", "cannot be set together with flink.execution.checkpointing.dir");
    }
    List<ConfiguredFeed> feeds = new ArrayList<>();
    Map<String, String> feedOfOutput = new HashMap<>();
    for (String feedName : job.mapping("feeds").keys()) {
      ConfiguredFeed feed = ConfiguredFeed.read(feedName, job, folderOfJobFile, kafka);
      String other = feedOfOutput.put(feed.output().describe(), feedName);
      if (other != null) {
        throw job.mapping("feeds")
            .mapping(feedName)
            .error(
                "output", "the feed " + other + " already writes to " + feed.output().describe());
      }
      feeds.add(feed);
    }
    if (feeds.isEmpty()) {
      throw job.missing("feeds", "must have at least one feed");
    }
    job.rejectUnknownKeys();
    return new Job(name, stateDir, checked(flink, job.mapping("flink")), feeds);
  }

  /** Flink checks a value only when it first reads it, which may be long after the start. */
  private static Configuration checked(Map<String, String> flink, OptionReader options) {
    Configuration config = Configuration.fromMap(flink);
    for (ConfigOption<?> option :
        List.of(
            CoreOptions.DEFAULT_PARALLELISM,
            CheckpointingOptions.CHECKPOINTING_INTERVAL,
            RestOptions.PORT)) {
      try {
        config.getOptional(option);
      } catch (IllegalArgumentException e) {
        throw options.error(option.key(), "Flink cannot read '" + flink.get(option.key()) + "'");
      }
    }
    if (config.get(CoreOptions.DEFAULT_PARALLELISM) < 1) {
      throw options.error(CoreOptions.DEFAULT_PARALLELISM.key(), "must be at least 1");
    }
    return config;
  }

  /** Flink's settings: Batchmill's defaults, overridden by the job file. */
  public Configuration flink() {
    Configuration config = Configuration.fromMap(FLINK_DEFAULTS);
    config.addAll(flinkOfFile);
    return config;
  }

  /** Adds the feeds to an environment, and creates their outputs. */
  public StreamGraph build(StreamExecutionEnvironment env, boolean resuming) {
    attach(env, resuming);
    return prepare(env, resuming);
  }

  /** The first half of {@link #build}, which changes no output. */
  void attach(StreamExecutionEnvironment env, boolean resuming) {
    Configuration flink = Configuration.fromMap(env.getConfiguration().toMap());
    Optional<SavedFeeds> saved = ResumeCheck.run(feeds, flink);
    if (!resuming) {
      feeds.forEach(feed -> feed.inputs().all().forEach(InputConnector::checkFreshStart));
    }
    // A JobManager that recovers takes a checkpoint of its own, which cannot be seen from here.
    boolean mayRecover = HighAvailabilityMode.isHighAvailabilityModeActivated(flink);
    for (ConfiguredFeed feed : feeds) {
      FirstReleaseState state =
          saved
              .map(found -> GraphTopology.firstReleaseState(feed.name(), found))
              .orElse(resuming ? FirstReleaseState.POSSIBLE : FirstReleaseState.NONE);
      feed.attach(
          env, mayRecover && state == FirstReleaseState.NONE ? FirstReleaseState.POSSIBLE : state);
    }
  }

  StreamGraph prepare(StreamExecutionEnvironment env, boolean resuming) {
    feeds.forEach(feed -> feed.output().prepare(resuming));
    StreamGraph graph = env.getStreamGraph();
    graph.setJobName("batchmill: " + name);
    bufferNotes(graph);
    return graph;
  }

  /** Notes are many and small, and none is published before the barrier that flushes it anyway. */
  private static void bufferNotes(StreamGraph graph) {
    for (StreamNode node : graph.getStreamNodes()) {
      for (StreamEdge edge : node.getOutEdges()) {
        if (FeedMessages.NOTES.equals(edge.getOutputTag())) {
          edge.setBufferTimeout(ExecutionOptions.DISABLED_NETWORK_BUFFER_TIMEOUT);
        }
      }
    }
  }
}
