package io.batchmill.cli.check;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.batchmill.batch.Note;
import io.batchmill.cli.readback.FeedOutput;
import io.batchmill.cli.report.ReportText;
import io.batchmill.connectors.sink.OutputLocation;
import io.batchmill.connectors.source.InputConnector;
import io.batchmill.diagnosis.DryRun;
import io.batchmill.diagnosis.FeedDiagnosis;
import io.batchmill.input.Warning;
import io.batchmill.jobs.job.ConfiguredFeed;
import io.batchmill.jobs.job.Job;
import io.batchmill.kernel.KernelChoice;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.jspecify.annotations.Nullable;

/**
 * Checks the kernels, folders, broker, inputs and outputs of a job, without changing any of them.
 */
public final class JobCheck {
  private final Job job;
  private final Checklist checklist;

  /** Null if the job needs no broker, or none answers. */
  private @Nullable KafkaCheck broker;

  /** The input topics that could be read. */
  private final Set<String> readTopics = new HashSet<>();

  private JobCheck(Job job, Checklist checklist) {
    this.job = job;
    this.checklist = checklist;
  }

  public static void run(Job job, Map<String, String> kafka, Checklist checklist) {
    new JobCheck(job, checklist).checkAll(kafka);
  }

  private void checkAll(Map<String, String> kafka) {
    checklist.ok("job file", ReportText.count(job.feeds().size(), "feed"));
    checklist.attempt(
        "kernels",
        () -> {
          KernelChoice choice = job.feeds().get(0).feed().settings().kernels();
          choice.open().close();
          checklist.ok("kernels", choice.name().toLowerCase(Locale.ROOT) + " can run here");
        });
    job.stateDir()
        .ifPresent(folder -> checklist.attempt("state-dir", () -> requireWritable(folder)));
    List<OutputLocation> toKafka =
        job.feeds().stream()
            .map(feed -> feed.output().location())
            .filter(OutputLocation::isKafka)
            .toList();
    if (!toKafka.isEmpty()
        || job.feeds().stream().anyMatch(feed -> !feed.inputs().topics().isEmpty())) {
      checklist.attempt(
          "kafka",
          () -> {
            broker = new KafkaCheck(kafka, toKafka);
            checklist.ok("kafka", "the broker answers");
            if (!toKafka.isEmpty()) {
              broker.checkTransactions(
                  job.flink().get(CheckpointingOptions.CHECKPOINTING_INTERVAL), checklist);
            }
          });
    }
    job.feeds().forEach(feed -> checkFeed(feed, kafka));
  }

  private void checkFeed(ConfiguredFeed feed, Map<String, String> kafka) {
    List<InputCheck> inputs = checkInputs(feed);
    BatchSize size = BatchSize.estimate(feed.feed(), inputs);
    checklist.ok(feed.name() + ", batch", size.describe());
    for (InputConnector input : feed.inputs().all()) {
      if (input.definition().makesBatches()) {
        String disk = feed.name() + ", disk";
        DiskUse use = DiskUse.of(feed.feed(), size, inputs.get(input.definition().index()));
        boolean hasRate = !input.isBounded() && readTopics.containsAll(input.topics());
        checklist.attempt(
            disk,
            () ->
                checklist.ok(disk, hasRate ? use.describe(input.topics(), kafka) : use.describe()));
      }
    }
    String output = feed.name() + ", output";
    OutputLocation location = feed.output().location();
    if (location.isKafka() && broker == null) {
      checklist.warning(output, "not checked, for want of a broker");
      return;
    }
    checklist.attempt(
        output,
        () -> {
          if (location.summary().isPresent()) {
            requireWritable(requireNonNull(location.summary().get().getParent()));
          }
          if (resumes()) {
            checklist.ok(
                output,
                "the job resumes from its state, and goes on in " + feed.output().describe());
          } else {
            feed.output().requireUnused();
            checklist.ok(output, feed.output().describe() + " holds no earlier run");
          }
        });
    if (location.isKafka()) {
      checklist.attempt(
          output, () -> requireNonNull(broker).checkMessageSize(location, size, output, checklist));
      checklist.attempt(
          output, () -> requireNonNull(broker).checkCleanup(location, output, checklist));
    }
  }

  /** Returns what was measured of each input. */
  private List<InputCheck> checkInputs(ConfiguredFeed feed) {
    DryRun dryRun = new DryRun(feed.feed());
    List<InputCheck> checks = new ArrayList<>();
    boolean anyRead = false;
    boolean bounded = false;
    for (InputConnector input : feed.inputs().all()) {
      InputCheck check = new InputCheck(feed.feed(), input.definition());
      Optional<InputCheck> history =
          input.backfill().flatMap(backfill -> checkBackfill(feed, backfill, dryRun));
      anyRead |= history.isPresent();
      String subject = feed.name() + ", " + input.definition().key();
      if (checkInputTopics(input, subject)
          && checklist.attempt(subject, () -> check.check(input, dryRun, subject, checklist))) {
        anyRead = true;
        bounded |= input.definition().makesBatches() && input.isBounded();
        readTopics.addAll(input.topics());
      }
      checks.add(history.filter(unused -> check.sizes.getCount() == 0).orElse(check));
    }
    if (anyRead) {
      boolean hasReported = checks.stream().anyMatch(InputCheck::sawRejections);
      boolean ends = bounded;
      checklist.attempt(feed.name(), () -> reportDryRun(feed.name(), dryRun, ends, hasReported));
    }
    return checks;
  }

  private Optional<InputCheck> checkBackfill(
      ConfiguredFeed feed, InputConnector backfill, DryRun dryRun) {
    String subject = feed.name() + ", " + backfill.definition().key();
    InputCheck check = new InputCheck(feed.feed(), backfill.definition());
    boolean passed =
        checklist.attempt(
            subject,
            () -> {
              if (backfill.fileBytes() == 0 && resumes()) {
                checklist.warning(
                    subject, "it has no files; the job goes on only if it has read them");
              } else {
                check.check(backfill, dryRun, subject, checklist);
              }
            });
    return passed ? Optional.of(check) : Optional.empty();
  }

  private void reportDryRun(
      String feed, DryRun dryRun, boolean bounded, boolean hasReportedRejections) {
    List<Warning> warnings = dryRun.warnings(bounded);
    List<Note> rejected = dryRun.rejectedAtClose();
    if (!rejected.isEmpty()) {
      JsonNode first = FeedOutput.parseJson(rejected.get(0).json(), UncheckedIOException::new);
      checklist.warning(
          feed,
          "%s would be rejected when the window closes. At %s: %s"
              .formatted(
                  ReportText.count(rejected.size(), "row"),
                  first.path("position").asText(),
                  first.path("reason").asText()));
    }
    for (Warning warning : warnings) {
      if (!warning.cause().equals(FeedDiagnosis.REJECTED)
          || (!hasReportedRejections && rejected.isEmpty())) {
        checklist.warning(feed, warning.text());
      }
    }
  }

  private boolean checkInputTopics(InputConnector input, String subject) {
    boolean found = true;
    for (String topic : input.topics()) {
      if (broker == null) {
        checklist.warning(subject, "not checked, for want of a broker");
        return false;
      } else if (!checklist.attempt(
          subject, () -> requireNonNull(broker).requireReadPermission(topic))) {
        found = false;
      } else if (!broker.has(topic) && input.definition().index() > 0 && !input.isBounded()) {
        checklist.warning(
            subject, "there is no topic " + topic + "; the job would go on without it");
        found = false;
      } else if (!broker.has(topic)) {
        checklist.problem(
            subject,
            "there is no topic "
                + topic
                + (input.isBounded() ? "" : "; the job would wait for it"));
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

  /** The job would create a missing folder, so this tests the nearest parent that exists. */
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
