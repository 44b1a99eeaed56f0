package io.batchmill.cli;

import io.batchmill.broker.LocalBroker;
import io.batchmill.cli.demo.DemoJob;
import io.batchmill.cli.demo.DemoProducer;
import io.batchmill.cli.demo.DemoViewer;
import io.batchmill.jobs.job.Job;
import io.batchmill.jobs.job.LocalRun;
import io.batchmill.operators.settings.SettingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The {@code demo} command runs a broker, a job and readers of its batches in one process. */
@Command(
    name = "demo",
    description = "Start Kafka and Flink in this process, stream data through, and show batches.")
final class DemoCommand implements Callable<Integer> {
  private static final Duration HISTORY = Duration.ofSeconds(20);
  private static final long PROGRESS_MILLIS = 1_500;

  @Spec CommandSpec spec = CommandSpec.create();

  @Option(names = "--keep", description = "Go on streaming, with Flink's UI up, until Ctrl-C.")
  boolean keep;

  @Option(
      names = "--edges",
      paramLabel = "FILE",
      description = "Your edges instead of made-up ones: a table of src and dst, or JSON lines.")
  @Nullable Path edges;

  @Option(
      names = "--text",
      paramLabel = "FILE",
      description = "Your sentences instead of made-up ones, one on each line.")
  @Nullable Path text;

  @Override
  public Integer call() throws Exception {
    checkExists("--edges", edges);
    checkExists("--text", text);
    print("Starting Kafka ...");
    try (LocalBroker broker = LocalBroker.temporary(0);
        ShutdownHandler shutdown = new ShutdownHandler(broker)) {
      DemoJob demo =
          new DemoJob(Map.of("bootstrap.servers", broker.bootstrapServers()), keep, edges, text);
      Job job = demo.job();
      FatalErrorFilter.setHeapAdvice(HeapAdvice.of(job));
      try (DemoProducer producer = new DemoProducer(demo, HISTORY)) {
        print(
            String.format(
                Locale.ROOT,
                "Kafka is at %s, and has %,d made-up records. Starting Flink ...",
                broker.bootstrapServers(),
                producer.sendHistory()));
        List<DemoViewer> viewers = new ArrayList<>();
        try (LocalRun run = shutdown.closeFirst(LocalRun.start(job))) {
          demo.feeds().forEach(feed -> viewers.add(new DemoViewer(demo.kafka(), feed)));
          print("Flink's UI is at " + run.webAddress() + (keep ? ". Ctrl-C ends the demo." : ""));
          return shutdown.callUnlessStopped(() -> watch(run.result(), producer, viewers));
        } finally {
          viewers.forEach(DemoViewer::close);
        }
      }
    }
  }

  private static void checkExists(String option, @Nullable Path file) {
    if (file != null && !Files.exists(file)) {
      throw new SettingException(option + ": there is no file " + file);
    }
  }

  private int watch(
      CompletableFuture<Map<String, Object>> result,
      DemoProducer producer,
      List<DemoViewer> viewers)
      throws Exception {
    boolean shown = false;
    boolean hasNewBatches = false;
    long nextProgress = 0;
    while (!viewers.stream().allMatch(DemoViewer::ended)) {
      if (result.isCompletedExceptionally()) {
        result.get();
      }
      if (keep) {
        producer.catchUp();
      }
      for (DemoViewer viewer : viewers) {
        hasNewBatches |= viewer.read();
      }
      if (hasNewBatches && System.currentTimeMillis() >= nextProgress) {
        print(
            "Batches read from Kafka: "
                + viewers.stream()
                    .map(DemoViewer::describeProgress)
                    .collect(Collectors.joining(", ")));
        nextProgress = System.currentTimeMillis() + PROGRESS_MILLIS;
        hasNewBatches = false;
      }
      if (keep && !shown && viewers.stream().allMatch(DemoViewer::hasBatch)) {
        shown = true;
        viewers.forEach(viewer -> print("\n" + viewer.describeLatest() + "\n"));
      }
    }
    Map<String, Object> counts = result.get();
    if (!shown) {
      viewers.forEach(viewer -> print("\n" + viewer.describeLatest()));
    }
    print("\nRecords:");
    viewers.forEach(viewer -> print("  " + RunCommand.describeCounts(viewer.feed(), counts)));
    print("Totals:");
    viewers.forEach(viewer -> print("  " + viewer.describeTotals()));
    if (keep) {
      print("Both files are done. Kafka and the UI stay up until Ctrl-C.");
      Thread.sleep(Long.MAX_VALUE);
    }
    return 0;
  }

  private void print(String line) {
    spec.commandLine().getOut().println(line);
  }
}
