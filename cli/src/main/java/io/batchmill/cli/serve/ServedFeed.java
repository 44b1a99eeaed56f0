package io.batchmill.cli.serve;

import io.batchmill.adjacency.SegmentFiles;
import io.batchmill.connectors.source.InputConnector;
import io.batchmill.connectors.source.InputFollower;
import io.batchmill.counts.Counts;
import io.batchmill.dictionary.PublishedIds;
import io.batchmill.graph.GraphFeed;
import io.batchmill.ingest.ParsedRecords;
import io.batchmill.input.Warning;
import io.batchmill.jobs.job.ConfiguredFeed;
import io.batchmill.operators.settings.SettingException;
import io.batchmill.serving.LiveGraph;
import io.batchmill.serving.RequestSampler;
import io.batchmill.state.KeyValueState;
import io.batchmill.state.StateStore;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps one feed's {@link LiveGraph} up to date from its inputs, and saves it now and then. */
final class ServedFeed {
  private static final Logger log = LoggerFactory.getLogger(ServedFeed.class);

  /** Each application makes a small segment in every shard, so rows are collected for this long. */
  private static final long APPLY_INTERVAL_MILLIS = 100;

  private static final long SAVE_INTERVAL_MILLIS = 5_000;

  /** Reading pauses while this many rows wait for the job's dictionary. */
  private static final long MAX_WAITING_ROWS = 1 << 21;

  final String name;
  private final ConfiguredFeed job;
  private final GraphFeed feed;
  private final Map<String, String> kafka;
  private final Path stateFolder;
  private final Path localFolder;
  private final ServerMetrics metrics;
  private final PublishedIds jobIds;
  private final Semaphore news = new Semaphore(0);
  private final Set<String> loggedCauses = new HashSet<>();
  private volatile @Nullable RequestSampler sampler;
  private volatile boolean stopping;

  ServedFeed(
      ConfiguredFeed job,
      Map<String, String> kafka,
      Path stateFolder,
      Path localFolder,
      ServerMetrics metrics) {
    this.name = job.name();
    this.job = job;
    this.feed = (GraphFeed) job.feed();
    this.kafka = kafka;
    this.stateFolder = stateFolder;
    this.localFolder = localFolder;
    this.metrics = metrics;
    this.jobIds = new PublishedIds(feed.idSpaces());
  }

  /** The inputs of the graph and its features. Requests take the place of the targets. */
  static List<InputConnector> inputsOf(ConfiguredFeed job) {
    return job.inputs().all().stream()
        .filter(input -> input.definition().index() == 0 || !input.definition().makesBatches())
        .toList();
  }

  /** Files can be read again, and may have changed by then. Only topics forget. */
  static boolean keepsState(ConfiguredFeed job) {
    return inputsOf(job).stream().anyMatch(input -> !input.topics().isEmpty());
  }

  /** Returns null until all that was there at the start has been applied. */
  @Nullable RequestSampler sampler() {
    return sampler;
  }

  void stop() {
    stopping = true;
    news.release();
  }

  /** Follows the job's dictionary until the feed is stopped, and says when it has caught up. */
  void followDictionary(Runnable onCaughtUp) throws IOException, InterruptedException {
    if (!feed.graph().numbersNodes() && !feed.graph().schema().declared().isEmpty()) {
      onCaughtUp.run();
      return;
    }
    try (DictionaryFollower dictionary =
        new DictionaryFollower(job.output().location(), kafka, jobIds)) {
      if (feed.graph().numbersNodes()) {
        dictionary.catchUp();
      }
      onCaughtUp.run();
      while (!stopping) {
        dictionary.poll();
      }
    }
  }

  /** Follows the inputs until the feed is stopped. */
  void followInputs(Runnable onReady) throws IOException, InterruptedException {
    try (ServerState state = new ServerState(stateFolder)) {
      KeyValueState progress = state.under("inputs");
      try (LiveGraph graph = restore(state, progress);
          InputFollower inputs =
              new InputFollower(
                  inputsOf(job),
                  progress.get("splits"),
                  parsed -> add(graph, parsed),
                  news::release)) {
        follow(graph, inputs, () -> save(graph, inputs, state, progress), onReady);
      }
    }
  }

  private LiveGraph restore(ServerState state, KeyValueState progress) throws IOException {
    try {
      byte[] settings = progress.get("settings");
      if (settings != null) {
        job.saved().checkAgainst(new ByteArrayInputStream(settings));
      }
      return new LiveGraph(
          feed, jobIds, part -> new StateStore(state.under(part)), new SegmentFiles(localFolder));
    } catch (SettingException e) {
      throw new SettingException(
          e.getMessage() + ". To read the inputs from their start, delete " + stateFolder);
    }
  }

  private interface Saver {
    void save() throws IOException;
  }

  private void follow(LiveGraph graph, InputFollower inputs, Saver saver, Runnable onReady)
      throws IOException, InterruptedException {
    long nextApply = now();
    long nextSave = now() + SAVE_INTERVAL_MILLIS;
    boolean unsaved = false;
    while (!stopping) {
      boolean moved = graph.waitingRows() < MAX_WAITING_ROWS && inputs.fetch();
      unsaved |= moved;
      if (now() >= nextApply) {
        apply(graph, inputs.closedTick(), onReady);
        nextApply = now() + APPLY_INTERVAL_MILLIS;
      }
      if (unsaved && now() >= nextSave) {
        saver.save();
        unsaved = false;
        nextSave = now() + SAVE_INTERVAL_MILLIS;
      }
      if (!moved && news.tryAcquire(Math.max(1, nextApply - now()), TimeUnit.MILLISECONDS)) {
        news.drainPermits();
      }
    }
    sampler = null;
    saver.save();
  }

  private void add(LiveGraph graph, ParsedRecords parsed) {
    graph.add(parsed, parsed.counts());

    report(parsed.counts());
  }

  private void apply(LiveGraph graph, long closedTick, Runnable onReady) {
    Counts counts = new Counts();
    graph.retryWaiting(counts);
    graph.applyUpTo(closedTick);
    if (graph.waitingRows() > 0
        && (jobIds.size() == 0 || graph.waitingRows() >= MAX_WAITING_ROWS)) {
      counts.warn(
          new Warning(
              "no ids",
              "rows wait for the ids of their nodes, which come from "
                  + job.output().location().dictionary()
                  + "; run the job"));
    }
    report(counts);
    metrics.setSizes(name, graph.edgeCount(), graph.waitingRows());
    if (sampler == null && closedTick == Long.MAX_VALUE) {
      sampler = new RequestSampler(graph);
      onReady.run();
    }
  }

  private void report(Counts counts) {
    metrics.addRecords(name, counts);
    if (counts.get(Counts.REJECTED) > 0) {
      counts.warn(
          new Warning(
              "rejected",
              "a record was rejected; the job's rejected output has the reason, and the server only counts them"));
    }
    for (Warning warning : counts.warnings()) {
      if (loggedCauses.add(warning.cause())) {
        log.warn("{}: {}", name, warning.text());
      }
    }
  }

  private void save(
      LiveGraph graph, InputFollower inputs, ServerState state, KeyValueState progress)
      throws IOException {
    if (keepsState(job)) {
      graph.save();
      ByteArrayOutputStream settings = new ByteArrayOutputStream();
      job.saved().write(settings, false);
      progress.put("settings", settings.toByteArray());
      progress.put("splits", inputs.state());
      state.checkpoint();
    }
  }

  private static long now() {
    return System.nanoTime() / 1_000_000;
  }
}
