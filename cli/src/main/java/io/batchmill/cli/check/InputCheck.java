package io.batchmill.cli.check;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.TextNode;
import io.batchmill.cli.readback.InputSentence;
import io.batchmill.cli.report.ReportText;
import io.batchmill.connectors.source.InputConnector;
import io.batchmill.connectors.source.ScanListener;
import io.batchmill.diagnosis.DryRun;
import io.batchmill.feed.Feed;
import io.batchmill.feed.InputDefinition;
import io.batchmill.input.Fields;
import io.batchmill.input.InputDescription;
import io.batchmill.input.Rejection;
import io.batchmill.labelled.LabelEncoding;
import io.batchmill.labelled.LabelledFeed;
import io.batchmill.text.TextFeed;
import java.io.IOException;
import java.util.IntSummaryStatistics;
import java.util.List;

/** Tries the first records of an input on its feed, and measures those that fit. */
final class InputCheck implements ScanListener {
  private static final int MAX_RECORDS = 1000;

  /** For each accepted record, its tokens, its features, or the bytes of its sample in a batch. */
  final IntSummaryStatistics sizes = new IntSummaryStatistics();

  private final Feed feed;
  private final boolean hasFeatures;
  private final InputDescription description = new InputDescription();
  private long records;
  private long rows;
  private int skipped;
  private int rejected;
  private String firstRejection = "";

  /** Thrown to end the scan early. */
  private static final class StopScan extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  InputCheck(Feed feed, InputDefinition input) {
    this.feed = feed;
    this.hasFeatures = input.fieldNames().all().contains("features");
  }

  void check(InputConnector input, DryRun dryRun, String subject, Checklist checklist)
      throws IOException {
    dryRun.startInput(input.definition());
    try {
      input.scanAlone(
          this,
          parsed -> {
            dryRun.add(parsed);
            if (dryRun.isFull()) {
              throw new StopScan();
            }
          });
    } catch (StopScan ignored) {
      // The dry run has enough records.
    }
    description.line().ifPresent(line -> checklist.ok(subject, line));
    if (input.backfill().isPresent() && rejected == 0 && sizes.getCount() == 0) {
      checklist.ok(subject, "its first records, if it has any, lie before the end of the backfill");
    } else {
      reportRejections(subject, checklist);
    }
    input.gapAfterBackfill().ifPresent(gap -> checklist.warning(subject, gap));
  }

  /** It is above 1 in formats whose records hold many rows. */
  double rowsPerRecord() {
    return Math.max(1, (double) rows / Math.max(1, records));
  }

  boolean sawRejections() {
    return rejected > 0;
  }

  private void reportRejections(String subject, Checklist checklist) {
    String first = "the first " + ReportText.count(sizes.getCount() + skipped + rejected, "record");
    if (rejected > 0 && sizes.getCount() == 0) {
      checklist.problem(subject, "none of " + first + " fits the field mapping. " + firstRejection);
    } else if (rejected > 0) {
      checklist.warning(
          subject, rejected + " of " + first + " would be rejected. " + firstRejection);
    } else if (sizes.getCount() == 0) {
      checklist.warning(
          subject,
          skipped == 0 ? "it has no record to try yet" : "all of " + first + " would be skipped");
    } else {
      checklist.ok(subject, "none of " + first + " would be rejected");
    }
  }

  @Override
  public void parsed(Fields fields) {
    description.parsed(fields);
    records++;
  }

  @Override
  public void accepted(String place, long position, long time, Fields fields) throws Rejection {
    description.accepted(time);
    rows++;
    if (isAmongFirst()) {
      sizes.accept(
          feed instanceof TextFeed text
              ? InputSentence.of(text.text(), fields).length()
              : feed instanceof LabelledFeed labelled
                  ? sampleBytes(labelled, fields)
                  : featureCount(fields));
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

  private int featureCount(Fields fields) {
    try {
      return hasFeatures ? requireNonNullElse(fields.list("features"), List.of()).size() : 0;
    } catch (Rejection absent) {
      // Deletes and the edges of a context relation need none.
      return 0;
    }
  }

  private boolean isAmongFirst() {
    return sizes.getCount() + skipped + rejected < MAX_RECORDS;
  }

  private static int sampleBytes(LabelledFeed feed, Fields fields) throws Rejection {
    String payload = fields.json("payload");
    return (feed.labelled().encoding() == LabelEncoding.NUMBER ? Float.BYTES : 1)
        + Float.BYTES * requireNonNullElse(fields.list("features"), List.of()).size()
        + ("\\\"\\\"," + requireNonNullElse(fields.text("id"), "1000000")).length()
        + (payload == null ? 0 : TextNode.valueOf(payload).toString().getBytes(UTF_8).length);
  }
}
