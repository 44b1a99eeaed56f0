package io.batchmill.cli.check;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.TextNode;
import io.batchmill.cli.report.ReportText;
import io.batchmill.connectors.source.InputConnector;
import io.batchmill.connectors.source.ScanListener;
import io.batchmill.diagnosis.DryRun;
import io.batchmill.diagnosis.FeedDiagnosis;
import io.batchmill.feed.Feed;
import io.batchmill.input.Fields;
import io.batchmill.input.InputDescription;
import io.batchmill.input.Rejection;
import io.batchmill.labelled.LabelledFeed;
import io.batchmill.text.TextFeed;
import io.batchmill.text.TextSettings;
import io.batchmill.text.Tokenizer;
import java.io.IOException;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.regex.Pattern;

/** Tries the first records of an input on its feed, and measures those that fit. */
final class FirstRecords implements ScanListener {
  private static final int MOST = 1000;
  private static final Pattern WORD = Pattern.compile("\\P{IsWhite_Space}+");

  /** For each accepted record, its tokens, or the bytes that its sample takes in a batch. */
  final IntSummaryStatistics sizes = new IntSummaryStatistics();

  private final Feed feed;
  private final InputDescription description = new InputDescription();
  private int skipped;
  private int rejected;
  private String firstRejection = "";

  /** Ends the scan. */
  private static final class Enough extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  FirstRecords(Feed feed) {
    this.feed = feed;
  }

  void check(InputConnector input, String subject, Checklist list) throws IOException {
    DryRun dryRun = new DryRun(feed);
    try {
      input.scan(
          this,
          parsed -> {
            dryRun.add(parsed);
            if (dryRun.isFull()) {
              throw new Enough();
            }
          });
    } catch (Enough ignored) {
      // The rest is the job's to read.
    }
    description.line().ifPresent(line -> list.ok(subject, line));
    reportRejections(subject, list);
    dryRun.warnings(input.isBounded()).stream()
        .filter(warning -> rejected == 0 || !warning.cause().equals(FeedDiagnosis.REJECTED))
        .forEach(warning -> list.warning(feed.settings().name(), warning.text()));
  }

  private void reportRejections(String subject, Checklist list) {
    String first = "the first " + ReportText.count(sizes.getCount() + skipped + rejected, "record");
    if (rejected > 0 && sizes.getCount() == 0) {
      list.problem(subject, "none of " + first + " fits the field mapping. " + firstRejection);
    } else if (rejected > 0) {
      list.warning(subject, rejected + " of " + first + " would be rejected. " + firstRejection);
    } else if (sizes.getCount() == 0) {
      list.warning(
          subject,
          skipped == 0 ? "it has no record to try yet" : "all of " + first + " would be skipped");
    } else {
      list.ok(subject, "none of " + first + " would be rejected");
    }
  }

  @Override
  public void parsed(Fields fields) {
    description.parsed(fields);
  }

  @Override
  public void accepted(String place, long position, long time, Fields fields) throws Rejection {
    description.accepted(time);
    if (isAmongFirst()) {
      sizes.accept(
          feed instanceof TextFeed text
              ? tokens(text.text(), fields)
              : feed instanceof LabelledFeed ? sampleBytes(fields) : 0);
    }
  }

  @Override
  public void skipped() {
    skipped += isAmongFirst() ? 1 : 0;
  }

  @Override
  public void rejected(String place, String reason) {
    if (isAmongFirst() && rejected++ == 0) {
      firstRejection = "At " + place + ": " + reason;
    }
  }

  private boolean isAmongFirst() {
    return sizes.getCount() + skipped + rejected < MOST;
  }

  private static int tokens(TextSettings text, Fields fields) throws Rejection {
    Tokenizer tokenizer = text.tokenizer();
    for (String field : text.fields()) {
      String line = field.equals("text") ? fields.text(field) : null;
      List<String> tokens = field.equals("text") ? null : fields.list(field);
      if (line != null) {
        return tokenizer == null
            ? (int) WORD.matcher(line).results().count()
            : tokenizer.encode(line).length;
      } else if (tokens != null) {
        return tokens.size();
      }
    }
    return 0;
  }

  private static int sampleBytes(Fields fields) throws Rejection {
    String payload = fields.json("payload");
    return 1
        + Float.BYTES * requireNonNullElse(fields.list("features"), List.of()).size()
        + ("\\\"\\\"," + requireNonNullElse(fields.text("id"), "1000000")).length()
        + (payload == null ? 0 : TextNode.valueOf(payload).toString().getBytes(UTF_8).length);
  }
}
