package io.batchmill.diagnosis;

import static org.assertj.core.api.Assertions.assertThat;

import io.batchmill.feed.Feed;
import io.batchmill.graph.GraphFeed;
import io.batchmill.graph.GraphOptions;
import io.batchmill.ingest.ParsedRecordsBuilder;
import io.batchmill.input.Rejection;
import io.batchmill.input.TextFields;
import io.batchmill.input.Warning;
import io.batchmill.labelled.LabelledEncoder;
import io.batchmill.labelled.LabelledFeed;
import io.batchmill.labelled.LabelledOptions;
import io.batchmill.testing.InMemoryFeed;
import io.batchmill.text.TextEncoder;
import io.batchmill.text.TextFeed;
import io.batchmill.text.TextOptions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.function.IntToLongFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FeedDiagnosisTest {
  private static final long START = 1_700_000_000_000L;
  private static final int ROWS = 400;
  private static final Map<String, Object> SPLITS = Map.of("train", 0.8, "val", 0.1, "test", 0.1);

  private static List<String> warnings(Feed feed, InMemoryFeed run) {
    run.finish();
    return FeedDiagnosis.of(feed, run.counts::get, true).stream().map(Warning::text).toList();
  }

  /** Random edges among 40 nodes. A negative time stands for none. */
  private static List<String> ofGraph(Map<String, ?> changed, IntToLongFunction timeOf) {
    Map<String, Object> keys = new HashMap<>(Map.of("fanouts", List.of(2, 2), "batch-size", 4));
    keys.putAll(changed);
    GraphFeed feed = InMemoryFeed.read(keys, GraphOptions::read);
    InMemoryFeed run = new InMemoryFeed(feed, 1);
    SplittableRandom random = new SplittableRandom(1);
    for (int row = 0; row < ROWS; row++) {
      long time = timeOf.applyAsLong(row);
      Map<String, String> record =
          new HashMap<>(Map.of("src", "" + random.nextInt(40), "dst", "" + random.nextInt(40)));
      if (time >= 0) {
        record.put("time", "" + time);
      }
      run.add(Math.max(time, 0), new TextFields(record));
    }
    return warnings(feed, run);
  }

  private static List<String> ofGraph(Map<String, ?> keys) {
    return ofGraph(keys, row -> START + row);
  }

  private static void assertOneWarning(List<String> warnings, String... parts) {
    assertThat(warnings).hasSize(1);
    assertThat(warnings.get(0)).contains(parts);
  }

  @Test
  void healthyJobsGetNoWarning() {
    assertThat(ofGraph(Map.of("splits", SPLITS, "negatives", 2))).isEmpty();
    assertThat(ofGraph(Map.of("visibility", "before-target", "window", "100 ms"))).isEmpty();
    assertThat(ofGraph(Map.of("visibility", "before-target"), row -> 10_000_000L * row))
        .as("a clock that starts at 0")
        .isEmpty();
    assertThat(
            ofGraph(
                Map.of("window", "1 h", "input", Map.of("time-unit", "s")),
                row -> 1_000L * (40_000 + row)))
        .as("noon on such a clock")
        .isEmpty();
    assertThat(ofGraph(Map.of(), row -> -1)).as("no times, and no need of them").isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "1700000000, input.time-unit: s",
    "45000, serial dates",
    "20240101, write them as 2024-03-31"
  })
  void warnsOfTimesInAnotherUnit(long first, String advice) {
    assertOneWarning(ofGraph(Map.of("window", "1 d"), row -> first + row / 20), advice);
  }

  @Test
  void warnsOfMissingTimes() {
    assertOneWarning(
        ofGraph(Map.of("visibility", "before-target"), row -> -1), "400 of 400", "input.fields");
    assertOneWarning(ofGraph(Map.of("window", "1 d"), row -> row < 8 ? -1 : START), "8 of 400");
    assertOneWarning(ofGraph(Map.of("strategy", "recent"), row -> -1), "input.fields");
  }

  @Test
  void warnsOfANodeTypeThatNoRelationLeadsTo() {
    assertOneWarning(
        ofGraph(Map.of("relations", Map.of("rates", Map.of("src", "user", "dst", "item")))),
        "user",
        "relations.rates.reverse");
    assertThat(
            ofGraph(
                Map.of(
                    "relations",
                    Map.of("rates", Map.of("src", "user", "dst", "item", "reverse", "rated")))))
        .isEmpty();
  }

  @Test
  void warnsOfHashedSplitsWithATemporalVisibility() {
    assertOneWarning(
        ofGraph(Map.of("visibility", "before-target", "splits", SPLITS)),
        "splits",
        "exclude: pair");
    assertThat(ofGraph(Map.of("visibility", "before-target", "splits", SPLITS, "exclude", "pair")))
        .isEmpty();
  }

  @Test
  void warnsOfBatchesWithoutEdgesNegativesOrRows() {
    assertOneWarning(ofGraph(Map.of("batch-size", ROWS)), "hop 1 has no edge", "batch-size");
    assertOneWarning(
        ofGraph(Map.of("visibility", "before-window", "window", "1 d")), "hop 1", "window");
    assertOneWarning(ofGraph(Map.of("negatives", 100)), "lower negatives");
    assertOneWarning(ofGraph(Map.of("train-from", 2 * START)), "train-from");
    assertOneWarning(
        ofGraph(
            Map.of("splits", SPLITS, "remainder", "drop", "batch-size", 100, "fanouts", List.of())),
        "test or val",
        "remainder: emit");
    assertOneWarning(ofGraph(Map.of("batch-size", 100, "window", "5 ms")), "a tenth full");
  }

  @Test
  void warnsOfLateRowsWhileTheJobRunsOnceThereAreEnough() {
    GraphFeed feed = InMemoryFeed.read(Map.of("window", "1 s"), GraphOptions::read);
    InMemoryFeed run = new InMemoryFeed(feed, 1);
    for (int row = 1; row <= 100; row++) {
      assertThat(FeedDiagnosis.of(feed, run.counts::get, false)).isEmpty();
      run.add(START + 5_000, START, new TextFields(Map.of("src", "1", "dst", "" + row)));
      run.endBlock();
    }
    assertOneWarning(
        FeedDiagnosis.of(feed, run.counts::get, false).stream().map(Warning::text).toList(),
        "100 of 100 rows were late",
        "out-of-order",
        "late: reject");
  }

  private static List<String> ofRows(
      Feed feed, InMemoryFeed run, IntFunction<Map<String, String>> rowAt) {
    for (int row = 0; row < ROWS; row++) {
      run.add(0, new TextFields(rowAt.apply(row)));
    }
    return warnings(feed, run);
  }

  private static List<String> ofGroups(int groups) {
    LabelledFeed feed =
        InMemoryFeed.read(Map.of("splits", SPLITS, "batch-size", 8), LabelledOptions::read);
    return ofRows(
        feed,
        new InMemoryFeed(feed, new LabelledEncoder(feed)),
        row -> Map.of("label", "a", "group", "" + row % groups));
  }

  @Test
  void warnsOfTooFewGroupsForTheSplits() {
    assertOneWarning(ofGroups(3), "none of 400 rows went to test or val", "splits", "group");
    assertThat(ofGroups(50)).isEmpty();
  }

  @Test
  void aDryRunDoesNotWarnOfEmptySplitsFromTheStartOfALargeInput() throws Rejection {
    LabelledFeed feed = InMemoryFeed.read(Map.of("splits", SPLITS), LabelledOptions::read);
    DryRun dryRun = new DryRun(feed);
    addOneGroup(dryRun, feed, 0, 1_000);
    assertThat(dryRun.warnings(true))
        .singleElement()
        .extracting(Warning::text)
        .asString()
        .contains("test or val");
    dryRun = new DryRun(feed);
    for (int first = 0; !dryRun.isFull(); first += 10_000) {
      addOneGroup(dryRun, feed, first, 10_000);
    }
    assertThat(dryRun.warnings(true)).isEmpty();
  }

  private static void addOneGroup(DryRun dryRun, Feed feed, int first, int rows) throws Rejection {
    ParsedRecordsBuilder builder = new ParsedRecordsBuilder(feed);
    for (int row = first; row < first + rows; row++) {
      builder.accept(new TextFields(Map.of("label", "a", "group", "g")), 0, 0, row);
    }
    dryRun.add(builder.take());
  }

  @Test
  void warnsOfOneTokenSentencesAndRejectedRecords() {
    TextFeed feed = InMemoryFeed.read(Map.of("batch-size", 8), TextOptions::read);
    assertOneWarning(
        ofRows(feed, new InMemoryFeed(feed, new TextEncoder(feed)), row -> Map.of("text", "a,b")),
        "one token",
        "tokenizer");
    assertOneWarning(
        ofRows(
            feed,
            new InMemoryFeed(feed, new TextEncoder(feed)),
            row -> Map.of(row % 2 == 0 ? "text" : "txt", "a b")),
        "200 of 400 records were rejected");
  }
}
