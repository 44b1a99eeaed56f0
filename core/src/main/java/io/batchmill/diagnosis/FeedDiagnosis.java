package io.batchmill.diagnosis;

import io.batchmill.counts.Counts;
import io.batchmill.counts.DiagnosticCounts;
import io.batchmill.feed.Feed;
import io.batchmill.feed.FeedSettings;
import io.batchmill.feed.InputDefinition;
import io.batchmill.feed.Splits;
import io.batchmill.graph.GraphFeed;
import io.batchmill.input.Warning;
import io.batchmill.labelled.LabelledFeed;
import io.batchmill.text.TextFeed;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.ToLongFunction;

/**
 * Derives warnings from a feed's settings and counts, for feeds that run without error but make
 * useless batches. A job calls it as its counts come in, and {@code check} calls it after a {@link
 * DryRun}.
 */
public final class FeedDiagnosis {
  public static final String REJECTED = "rejected";
  static final String THIN_BATCHES = "thin batches";
  static final String EMPTY_SPLIT = "empty split";

  private static final int MIN_ROWS = 100;
  static final int MIN_BATCHES = 100;

  /** A split that expects this many rows stays empty by chance about twice in a billion runs. */
  private static final int MIN_EXPECTED_SPLIT_ROWS = 20;

  private final Feed feed;
  private final FeedSettings settings;
  private final ToLongFunction<String> counts;
  private final boolean ended;
  private final List<Warning> warnings = new ArrayList<>();

  private FeedDiagnosis(Feed feed, ToLongFunction<String> counts, boolean ended) {
    this.feed = feed;
    this.settings = feed.settings();
    this.counts = counts;
    this.ended = ended;
  }

  /**
   * The warnings that apply now.
   *
   * @param ended whether the counts are final, so that even a few are enough to judge by
   */
  public static List<Warning> of(Feed feed, ToLongFunction<String> counts, boolean ended) {
    FeedDiagnosis diagnosis = new FeedDiagnosis(feed, counts, ended);
    if (diagnosis.isEnough(diagnosis.count(Counts.READ), MIN_ROWS)) {
      diagnosis.checkRecords();
    }
    if (diagnosis.usesTimes()) {
      feed.inputs().forEach(diagnosis::checkTimes);
    }
    diagnosis.checkBatches();
    diagnosis.checkSplits();
    if (feed instanceof GraphFeed graph) {
      new GraphDiagnosis(graph, diagnosis).check();
    } else if (feed instanceof TextFeed text) {
      new TextDiagnosis(text, diagnosis).check();
    }
    return diagnosis.warnings;
  }

  private void checkRecords() {
    if (exceeds(Counts.REJECTED, 0.1, Counts.READ)) {
      warn(
          REJECTED,
          "%,d of %,d records were rejected; the rejected output has the reasons",
          count(Counts.REJECTED),
          count(Counts.READ));
    }
    if (exceeds(Counts.LATE, 0.1, Counts.ACCEPTED)) {
      warn(
          "late",
          "%,d of %,d rows were late and went into later windows, beside rows from their future;"
              + " publish them in order of time, read history with input.backfill, raise out-of-order, or"
              + " set late: reject",
          count(Counts.LATE),
          count(Counts.ACCEPTED));
    }
    if (exceeds(DiagnosticCounts.ONE_TOKEN, 0.9, DiagnosticCounts.ROWS)) {
      warn(
          "one token",
          "%,d of %,d sentences have one token, which leaves nothing to predict; check input.format"
              + " and tokenizer",
          count(DiagnosticCounts.ONE_TOKEN),
          count(DiagnosticCounts.ROWS));
    }
    if (exceeds("unknown_tokens", 0.5, "tokens")) {
      warn(
          "unknown tokens",
          "%,d of %,d tokens are unknown; check vocabulary.file, vocabulary.frozen and"
              + " vocabulary.max-size",
          count("unknown_tokens"),
          count("tokens"));
    }
  }

  private boolean usesTimes() {
    return !settings.windows().isGlobal()
        || (feed instanceof GraphFeed graph && GraphDiagnosis.usesTimes(graph.graph()));
  }

  private void checkTimes(InputDefinition input) {
    ToLongFunction<String> ofInput = name -> count(DiagnosticCounts.ofInput(name, input.index()));
    long rows = ofInput.applyAsLong(DiagnosticCounts.ROWS);
    long untimed = ofInput.applyAsLong(DiagnosticCounts.UNTIMED);
    if (!isEnough(rows, MIN_ROWS)) {
      return;
    } else if (untimed > 0
        && (input.makesBatches()
            || (feed instanceof GraphFeed graph && graph.graph().isTemporal()))) {
      warn(
          input.qualify("untimed"),
          "%s",
          input.qualify(
              String.format(
                  Locale.ROOT,
                  "%,d of %,d rows have no time and count as 1970, so nothing is earlier than they are;"
                      + " name the time's column in input.fields, as in {time: timestamp}",
                  untimed,
                  rows)));
    } else if (ofInput.applyAsLong(DiagnosticCounts.EPOCH_SECONDS) > 0.99 * rows) {
      warnOfTimeUnit(
          input,
          "the times all fall in early 1970, as they do when their unit is 1,000 times too small;"
              + " for seconds, set input.time-unit: s");
    } else if (ofInput.applyAsLong(DiagnosticCounts.SERIAL_DATES) > 0.99 * rows) {
      warnOfTimeUnit(
          input,
          "the times all fall on the first day of 1970, and look like a spreadsheet's serial dates;"
              + " export them as dates, or set input.time-unit: d, which reads them 70 years late");
    } else if (ofInput.applyAsLong(DiagnosticCounts.COMPACT_DATES) > 0.99 * rows) {
      warnOfTimeUnit(
          input,
          "the times all fall in 1970, and look like dates such as 20240331, which are read as"
              + " numbers in input.time-unit; write them as 2024-03-31");
    }
  }

  private void warnOfTimeUnit(InputDefinition input, String text) {
    warnings.add(input.qualify(new Warning("time unit", text)));
  }

  private void checkBatches() {
    long batches = count(Counts.BATCHES);
    // A small input has one short batch for each split and epoch, whatever the settings.
    if (isEnough(batches, MIN_BATCHES)
        && batches > (long) settings.splits().names().size() * settings.epochs()
        && 10 * count(Counts.BATCHED) < batches * settings.batchSize()) {
      warn(
          THIN_BATCHES,
          "batches average under a tenth full (%d rows in %d batches, with a batch-size of %d); a"
              + " longer window or a smaller batch-size fills them",
          count(Counts.BATCHED),
          batches,
          settings.batchSize());
    }
  }

  private void checkSplits() {
    List<String> names = settings.splits().names();
    // Counts that were restored from format 1 are not broken down by split.
    if (names.stream().map(DiagnosticCounts::batchesOf).mapToLong(counts).sum()
        < count(Counts.BATCHES)) {
      return;
    }
    long rows = names.stream().map(DiagnosticCounts::rowsOf).mapToLong(counts).sum();
    List<String> empty = new ArrayList<>();
    List<String> dropped = new ArrayList<>();
    for (int split = 0; split < names.size(); split++) {
      String name = names.get(split);
      if (count(DiagnosticCounts.rowsOf(name)) == 0) {
        if (shouldHaveRows(split, rows)) {
          empty.add(name);
        }
      } else if (ended && count(DiagnosticCounts.batchesOf(name)) == 0) {
        dropped.add(name);
      }
    }
    if (!empty.isEmpty() && settings.splits().goByTime()) {
      warn(
          EMPTY_SPLIT,
          "none of %,d targets has a time in %s; check split-times and the unit of the times",
          rows,
          String.join(" or ", empty));
    } else if (!empty.isEmpty() && settings.splits().areNamedByRows()) {
      warn(
          EMPTY_SPLIT,
          "none of %,d rows names the split %s; check the field split, or change splits",
          rows,
          String.join(" or ", empty));
    } else if (!empty.isEmpty()) {
      warn(
          EMPTY_SPLIT,
          "none of %,d rows went to %s, because a split takes %s; change splits%s",
          rows,
          String.join(" or ", empty),
          feed instanceof LabelledFeed ? "whole groups and ids" : "all copies of a row",
          feed instanceof LabelledFeed ? ", or give input.fields a finer group" : "");
    }
    if (!dropped.isEmpty()) {
      warn(
          "dropped split",
          "no batch went to %s, because no window filled one; lower batch-size, or set remainder:"
              + " emit",
          String.join(" or ", dropped));
    }
  }

  /**
   * Rows that name their splits or go by time often come split by split, so only the input's end
   * tells.
   */
  private boolean shouldHaveRows(int split, long rows) {
    Splits splits = settings.splits();
    if (rows == 0 || !splits.mayHaveRows(split)) {
      return false;
    }
    return ended
        || (!splits.shares().isEmpty()
            && rows * splits.shares().get(split) >= MIN_EXPECTED_SPLIT_ROWS);
  }

  long count(String name) {
    return counts.applyAsLong(name);
  }

  boolean ended() {
    return ended;
  }

  /** Whether a count is large enough to draw conclusions from. */
  boolean isEnough(long count, int minimum) {
    return count >= (ended ? 1 : minimum);
  }

  private boolean exceeds(String part, double share, String whole) {
    return count(part) > share * count(whole);
  }

  @SuppressWarnings("AnnotateFormatMethod") // That annotation is no dependency of core.
  void warn(String cause, String format, Object... values) {
    warnings.add(new Warning(cause, String.format(Locale.ROOT, format, values)));
  }
}
