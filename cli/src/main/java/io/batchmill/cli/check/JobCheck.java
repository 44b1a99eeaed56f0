package io.batchmill.cli.check;

import static java.util.Objects.requireNonNull;

import io.batchmill.cli.report.ReportText;
import io.batchmill.connectors.sink.OutputLocation;
import io.batchmill.jobs.job.ConfiguredFeed;
import io.batchmill.jobs.job.Job;
import io.batchmill.kernel.KernelChoice;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.jspecify.annotations.Nullable;

/** Looks at all that a job needs, and changes none of it. */
public final class JobCheck {
  private final Job job;
  private final Checklist list;

  /** Null if the job needs no broker, or none answers. */
  private @Nullable BrokerFacts broker;

  private JobCheck(Job job, Checklist list) {
    this.job = job;
    this.list = list;
  }

  public static void run(Job job, Map<String, String> kafka, Checklist list) {
    new JobCheck(job, list).checkAll(kafka);
  }

  private void checkAll(Map<String, String> kafka) {
    list.ok("job file", ReportText.count(job.feeds().size(), "feed"));
    list.attempt(
        "kernels",
        () -> {
          KernelChoice choice = job.feeds().get(0).feed().settings().kernels();
          choice.open().close();
          list.ok("kernels", choice.name().toLowerCase(Locale.ROOT) + " can run here");
        });
    job.stateDir().ifPresent(folder -> list.attempt("state-dir", () -> requireWritable(folder)));
    List<OutputLocation> toKafka =
        job.feeds().stream()
            .map(feed -> feed.output().location())
            .filter(OutputLocation::isKafka)
            .toList();
    if (!toKafka.isEmpty()
        || job.feeds().stream().anyMatch(feed -> !feed.input().topics().isEmpty())) {
      list.attempt(
          "kafka",
          () -> {
            broker = new BrokerFacts(kafka, toKafka);
            list.ok("kafka", "the broker answers");
            if (!toKafka.isEmpty()) {
              broker.checkTransactions(
                  job.flink().get(CheckpointingOptions.CHECKPOINTING_INTERVAL), list);
            }
          });
    }
    job.feeds().forEach(this::checkFeed);
  }

  private void checkFeed(ConfiguredFeed feed) {
    FirstRecords records = new FirstRecords(feed.feed());
    String input = feed.name() + ", input";
    if (findsTopics(feed, input)) {
      list.attempt(input, () -> records.check(feed.input(), input, list));
    }
    BatchSize size = BatchSize.estimate(feed.feed(), records);
    list.ok(feed.name() + ", batch", size.describe());
    String output = feed.name() + ", output";
    OutputLocation destination = feed.output().location();
    if (destination.isKafka() && broker == null) {
      list.warning(output, "not checked, for want of a broker");
      return;
    }
    list.attempt(
        output,
        () -> {
          if (destination.summary().isPresent()) {
            requireWritable(requireNonNull(destination.summary().get().getParent()));
          }
          if (resumes()) {
            list.ok(
                output,
                "the job resumes from its state, and goes on in " + feed.output().describe());
          } else {
            feed.output().requireUnused();
            list.ok(output, feed.output().describe() + " holds no earlier run");
          }
        });
    if (destination.isKafka()) {
      list.attempt(
          output, () -> requireNonNull(broker).checkMessageSize(destination, size, output, list));
      list.attempt(output, () -> requireNonNull(broker).checkCleanup(destination, output, list));
    }
  }

  private boolean findsTopics(ConfiguredFeed feed, String subject) {
    boolean found = true;
    for (String topic : feed.input().topics()) {
      if (broker == null) {
        list.warning(subject, "not checked, for want of a broker");
        return false;
      } else if (!list.attempt(subject, () -> requireNonNull(broker).requireRightToRead(topic))) {
        found = false;
      } else if (!broker.has(topic)) {
        list.problem(
            subject,
            "there is no topic "
                + topic
                + (feed.input().isBounded() ? "" : "; the job would wait for it"));
        found = false;
      }
    }
    return found;
  }

  private boolean resumes() throws IOException {
    Optional<Path> state = job.stateDir().filter(Files::isDirectory);
    if (job.flink().contains(StateRecoveryOptions.SAVEPOINT_PATH)) {
      return true;
    } else if (state.isEmpty()) {
      return false;
    }
    try (Stream<Path> files = Files.walk(state.get(), 3)) {
      return files.anyMatch(file -> file.endsWith("_metadata"));
    }
  }

  /** A folder that is missing would be made in the nearest one that exists. */
  private static void requireWritable(Path folder) throws IOException {
    Path existing = folder.toAbsolutePath();
    while (!Files.exists(existing)) {
      existing = requireNonNull(existing.getParent());
    }
    if (!Files.isDirectory(existing) || !Files.isWritable(existing)) {
      throw new IOException(
          "cannot write to "
              + folder
              + ": "
              + existing
              + (Files.isDirectory(existing) ? " is read-only" : " is a file"));
    }
  }
}
