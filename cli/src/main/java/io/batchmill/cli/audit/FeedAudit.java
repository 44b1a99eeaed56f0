package io.batchmill.cli.audit;

import io.batchmill.cli.audit.graph.GraphModel;
import io.batchmill.cli.audit.model.FeedModel;
import io.batchmill.cli.audit.model.LabelledModel;
import io.batchmill.cli.audit.model.TextModel;
import io.batchmill.cli.audit.output.Fault;
import io.batchmill.cli.audit.output.Findings;
import io.batchmill.cli.audit.output.PublishedBatches;
import io.batchmill.cli.audit.output.PublishedDictionary;
import io.batchmill.cli.audit.output.SideRecords;
import io.batchmill.cli.report.ReportText;
import io.batchmill.connectors.kafka.KafkaCluster;
import io.batchmill.connectors.sink.OutputLocation;
import io.batchmill.graph.GraphFeed;
import io.batchmill.jobs.job.ConfiguredFeed;
import io.batchmill.labelled.LabelledFeed;
import io.batchmill.labelled.LabelledSettings;
import io.batchmill.options.OptionReader;
import io.batchmill.text.TextFeed;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Audits one feed. It counts the batches first, then reads the side records, and last the input.
 * Each then holds all that the one before it depends on, even while the job runs.
 */
public final class FeedAudit {
  private final ConfiguredFeed feed;
  private final OptionReader options;
  private final Map<String, String> kafka;
  private final OutputLocation output;

  private FeedAudit(ConfiguredFeed feed, OptionReader jobOptions) {
    this.feed = feed;
    this.options = jobOptions.mapping("feeds").mapping(feed.name());
    this.kafka = jobOptions.mapping("kafka").flattened(",");
    this.output = feed.output().location();
  }

  /** Prints what was checked, or the first fault. Returns whether the feed passed. */
  public static boolean run(ConfiguredFeed feed, OptionReader jobOptions, PrintWriter out)
      throws IOException {
    try {
      out.println(ReportText.printable(new FeedAudit(feed, jobOptions).audit().lines(feed.name())));
      return true;
    } catch (Fault fault) {
      out.println(ReportText.printable(List.of(feed.name() + ": FAILED, " + fault.getMessage())));
      return false;
    }
  }

  private Findings audit() throws IOException {
    requireOutput();
    Optional<SummaryCheck> summary = SummaryCheck.read(output);
    PublishedBatches batches = new PublishedBatches(feed.feed(), output, kafka);
    PublishedDictionary dictionary =
        new PublishedDictionary(
            !options.has("tokenizer") && !options.mapping("vocabulary").has("file"));
    SideRecords sideRecords = new SideRecords(feed.feed(), output, kafka, dictionary);
    if (!sideRecords.isComplete()) {
      batches.keepWhile(dictionary::covers);
    }
    Optional<String> inputChanged =
        feed.inputs().all().stream()
            .flatMap(input -> InputTopics.whyChanged(input, options, kafka).stream())
            .findFirst();
    Findings findings = new Findings();
    try {
      new Comparison(feed.inputs(), model(batches, dictionary), batches, sideRecords)
          .run(summary, options.isKeyword("late", "reject"), findings);
    } catch (Fault difference) {
      String reason = inputChanged.orElseThrow(() -> difference);
      batches.forEach(dictionary::requireCovers);
      batches.requireAllSteps();
      findings.notChecked(
          "the batches against the input, because %s. With what it holds now, the first difference is: %s",
          reason, String.valueOf(difference.getMessage()));
    }
    findings.checked(
        "steps: %,d without a gap, %s",
        batches.count(), batches.ended() ? "to the end" : "of a job that has not ended");
    findings.checked("dictionary entries: %,d, all that the batches need", dictionary.size());
    if (!batches.ended()) {
      findings.notChecked("whether the newest window is whole");
    }
    if (!sideRecords.isComplete()) {
      findings.notChecked(
          "what depends on an open transaction in the topic of the dictionary, of rejections or of features");
    }
    return findings;
  }

  private void requireOutput() {
    Predicate<String> exists = folder -> Files.isDirectory(Path.of(folder));
    if (output.isKafka()) {
      try (KafkaCluster cluster = new KafkaCluster(kafka)) {
        Set<String> topics =
            cluster.call("list the output topics", admin -> admin.listTopics().names().get());
        exists = topics::contains;
      }
    }
    for (String location : output.batches().values()) {
      if (!exists.test(location)) {
        throw new Fault("output", "there is no %s; has the job run?", location);
      }
    }
  }

  private FeedModel model(PublishedBatches batches, PublishedDictionary dictionary) {
    if (feed.feed() instanceof GraphFeed graph) {
      return new GraphModel(feed, graph.graph(), dictionary, options, batches.first());
    } else if (feed.feed() instanceof TextFeed text) {
      return new TextModel(feed, text.text(), dictionary, options.mapping("vocabulary"));
    }
    LabelledSettings labelled = ((LabelledFeed) feed.feed()).labelled();
    return new LabelledModel(feed, labelled, dictionary, batches.first());
  }
}
