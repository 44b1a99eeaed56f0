package io.batchmill.cli.audit;

import com.fasterxml.jackson.databind.JsonNode;
import io.batchmill.cli.report.ReportText;
import io.batchmill.connectors.kafka.KafkaCluster;
import io.batchmill.connectors.sink.OutputLocation;
import io.batchmill.graph.GraphFeed;
import io.batchmill.jobs.job.ConfiguredFeed;
import io.batchmill.labelled.LabelledFeed;
import io.batchmill.options.OptionReader;
import io.batchmill.text.TextFeed;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Audits one feed. It fixes the batches first, then reads the notes and last the input, so that
 * each holds all that the one before depends on, even while the job runs.
 */
public final class FeedAudit {
  private final ConfiguredFeed plan;
  private final OptionReader keys;
  private final Map<String, String> kafka;
  private final OutputLocation destination;
  private int features = -1;

  private FeedAudit(ConfiguredFeed plan, OptionReader job) {
    this.plan = plan;
    this.keys = job.mapping("feeds").mapping(plan.name());
    this.kafka = job.mapping("kafka").flattened(",");
    this.destination = plan.output().location();
  }

  /** Prints what was checked, or the first fault. Returns whether the feed passed. */
  public static boolean run(ConfiguredFeed plan, OptionReader job, PrintWriter out)
      throws IOException {
    List<String> lines = new ArrayList<>();
    boolean passed = true;
    try {
      Findings findings = new FeedAudit(plan, job).audit();
      lines.add(plan.name() + ": " + findings.verdict());
      lines.addAll(findings.lines());
    } catch (Fault fault) {
      lines.add(plan.name() + ": FAILED, " + fault.getMessage());
      passed = false;
    }
    out.println(ReportText.printable(lines));
    return passed;
  }

  private Findings audit() throws IOException {
    requireOutput();
    Optional<JsonNode> summary = summary();
    Published batches = new Published(plan.feed(), destination, kafka);
    Notes notes =
        new Notes(
            destination,
            kafka,
            new Lexicon(!keys.has("tokenizer") && !keys.mapping("vocabulary").has("file")));
    if (!notes.settled) {
      batches.keepWhile(batch -> notes.dictionary.shortage(batch).isEmpty());
    }
    Optional<String> doubt = InputDoubts.find(plan.input().topics(), keys.mapping("input"), kafka);
    Findings findings = new Findings();
    try {
      new Comparison(
              plan,
              model(batches, notes.dictionary),
              batches,
              notes,
              keys.isKeyword("late", "reject"))
          .run(summary, findings);
    } catch (Fault mismatch) {
      if (doubt.isEmpty()) {
        throw mismatch;
      }
      batches.forEach(batch -> requireEntries(notes.dictionary, batch));
      batches.requireAllSteps();
      findings.notChecked(
          "the batches against the input, because "
              + doubt.get()
              + ". With what it holds now, the first difference is: "
              + mismatch.getMessage());
    }
    findings.checked(
        "steps: "
            + ReportText.number(batches.count())
            + " without a gap, "
            + (batches.ended() ? "to the end" : "of a job that has not ended"));
    findings.checked(
        "dictionary entries: "
            + ReportText.number(notes.dictionary.size())
            + ", all that the batches need");
    if (!batches.ended()) {
      findings.notChecked("whether the newest window is whole");
    }
    if (!notes.settled) {
      findings.notChecked(
          "what depends on an open transaction in the dictionary or the rejected topic");
    }
    return findings;
  }

  private void requireOutput() {
    Collection<String> places = destination.batches().values();
    Predicate<String> exists = place -> Files.isDirectory(Path.of(place));
    if (destination.isKafka()) {
      try (KafkaCluster cluster = new KafkaCluster(kafka)) {
        exists =
            cluster.call("list the output topics", admin -> admin.listTopics().names().get())
                ::contains;
      }
    }
    places.stream()
        .filter(exists.negate())
        .findFirst()
        .ifPresent(
            place -> {
              throw new Fault("output", "there is no " + place + "; has the job run?");
            });
  }

  private Optional<JsonNode> summary() throws IOException {
    Optional<Path> file = destination.summary().filter(Files::exists);
    return file.isEmpty()
        ? Optional.empty()
        : Optional.of(
            Notes.parse(
                Files.readString(file.get()), () -> new Fault("summary.json", "it is no JSON")));
  }

  private Model model(Published batches, Lexicon dictionary) {
    if (plan.feed() instanceof GraphFeed graph) {
      return new GraphModel(graph, dictionary, keys);
    } else if (plan.feed() instanceof TextFeed text) {
      return new TextModel(text, dictionary, keys.mapping("vocabulary"));
    }
    batches
        .first()
        .ifPresent(first -> first.examine(batch -> features = LabelledModel.width(batch)));
    return new LabelledModel((LabelledFeed) plan.feed(), dictionary, features);
  }

  static void requireEntries(Lexicon dictionary, Seen batch) {
    dictionary
        .shortage(batch)
        .ifPresent(
            shortage -> {
              throw batch.fault(shortage);
            });
  }
}
