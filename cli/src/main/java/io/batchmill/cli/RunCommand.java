package io.batchmill.cli;

import io.batchmill.cli.report.ReportText;
import io.batchmill.counts.Counts;
import io.batchmill.jobs.job.ConfiguredFeed;
import io.batchmill.jobs.job.Job;
import io.batchmill.jobs.job.LocalRun;
import java.io.PrintWriter;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/**
 * The {@code run} command runs a job on a local Flink cluster, and prints its progress and counts.
 */
@Command(name = "run", description = "Run a job on Flink inside this process.")
final class RunCommand implements Callable<Integer> {
  @Spec CommandSpec spec = CommandSpec.create();

  @Mixin JobArguments arguments = new JobArguments();

  @Option(
      names = "--overwrite",
      description = "Start anew, in place of the job's state and its folders' earlier output.")
  boolean overwrite;

  @Override
  public Integer call() throws Exception {
    Job job = arguments.job();
    PrintWriter err = spec.commandLine().getErr();
    FatalErrorFilter.setHeapAdvice(HeapAdvice.of(job));
    try (LocalRun run = overwrite ? LocalRun.overwrite(job) : LocalRun.start(job);
        ShutdownHandler shutdown = new ShutdownHandler(run);
        ProgressPrinter progress = new ProgressPrinter(run, new ProgressLine(job.feeds()), err)) {
      shutdown.beforeShutdown(
          () -> {
            progress.close();
            stop(job, run);
          });
      err.println("Running. Flink's UI is at " + run.webAddress() + "; Ctrl-C stops the job.");
      Map<String, Object> counts = shutdown.callUnlessStopped(run.result()::get);
      progress.close();
      printCounts(job, counts);
    }
    return 0;
  }

  private void stop(Job job, LocalRun run) throws Exception {
    boolean saved =
        job.stateDir().isPresent()
            && job.feeds().stream().anyMatch(feed -> feed.output().location().isKafka())
            && run.stopWithSavepoint();
    if (!saved) {
      run.cancel();
    }
    spec.commandLine()
        .getErr()
        .println(
            saved
                ? "Stopped."
                : "Stopped. What came after the last checkpoint is counted, but not published.");
    printCounts(job, run.counts().get(10, TimeUnit.SECONDS));
  }

  private void printCounts(Job job, Map<String, Object> counts) {
    for (ConfiguredFeed feed : job.feeds()) {
      spec.commandLine()
          .getOut()
          .println(describeCounts(feed.name(), counts) + ", in " + feed.output().describe());
    }
  }

  static String describeCounts(String feed, Map<String, Object> counts) {
    return Counts.ALWAYS_REPORTED.stream()
        .map(name -> ReportText.format("%s %,d", name, ProgressLine.count(counts, feed, name)))
        .collect(Collectors.joining(", ", feed + ": ", ""));
  }
}
