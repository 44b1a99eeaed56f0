package io.batchmill.feed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.batchmill.batch.Note;
import io.batchmill.batch.Safetensors;
import io.batchmill.counts.Counts;
import io.batchmill.diagnosis.FeedDiagnosis;
import io.batchmill.graph.GraphFeed;
import io.batchmill.graph.GraphOptions;
import io.batchmill.input.TextFields;
import io.batchmill.input.Warning;
import io.batchmill.labelled.LabelledEncoder;
import io.batchmill.labelled.LabelledFeed;
import io.batchmill.labelled.LabelledOptions;
import io.batchmill.testing.InMemoryFeed;
import io.batchmill.text.TextEncoder;
import io.batchmill.text.TextFeed;
import io.batchmill.text.TextOptions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NamedSplitsTest {
  private static final List<String> SPLITS = List.of("val", "train", "test");

  private static Feed feed(String kind, Object splits) {
    Map<String, Object> keys = new HashMap<>(Map.of("splits", splits, "window", "1 s"));
    if (kind.equals("graph")) {
      keys.put("node-ids", "dense");
      return InMemoryFeed.read(keys, GraphOptions::read);
    }
    return kind.equals("text")
        ? InMemoryFeed.read(keys, TextOptions::read)
        : InMemoryFeed.read(keys, LabelledOptions::read);
  }

  private static InMemoryFeed start(Feed feed) {
    return feed instanceof GraphFeed graph
        ? new InMemoryFeed(graph, 2)
        : new InMemoryFeed(
            feed,
            feed instanceof TextFeed text
                ? new TextEncoder(text)
                : new LabelledEncoder((LabelledFeed) feed));
  }

  /** A record for any kind of feed, whose nodes, word or label is the key. */
  private static TextFields record(String key, String split) {
    Map<String, String> fields =
        new HashMap<>(Map.of("src", key, "dst", key, "text", key, "label", key));
    if (!split.isEmpty()) {
      fields.put("split", split);
    }
    return new TextFields(fields);
  }

  @ParameterizedTest
  @CsvSource({"graph, n_id", "text, input_ids", "labelled, y"})
  void eachRowGoesToTheSplitThatItNames(String kind, String tensor) {
    InMemoryFeed run = start(feed(kind, SPLITS));
    Random random = new Random(1);
    List<String> expected = new ArrayList<>();
    for (int row = 0; row < 60; row++) {
      String split = SPLITS.get(random.nextInt(3));
      expected.add(split + " k" + row);
      run.add(row * 100L, record("k" + row, split));
      if (row % 20 == 19) {
        run.add(row * 100L, record("bad", row < 30 ? "" : "dev"));
        run.close(row * 100L);
        run.drain();
        run.restart();
      }
    }
    List<Safetensors> batches = run.finish();
    Map<Long, String> keys = new HashMap<>();
    for (String entry : run.notes(Note.Kind.DICTIONARY)) {
      assertThat(entry).doesNotContain("bad");
      if (entry.contains(":\"k")) {
        keys.put(
            Long.valueOf(entry.replaceAll(".*\"id\":(\\d+).*", "$1")),
            entry.replaceAll(".*\"(k\\d+)\".*", "$1"));
      }
    }
    assertThat(
            batches.stream()
                .flatMap(
                    batch ->
                        Arrays.stream(batch.tensor(tensor).longs())
                            .filter(keys::containsKey)
                            .mapToObj(id -> batch.metadata("split") + " " + keys.get(id))))
        .containsExactlyInAnyOrderElementsOf(expected);
    assertThat(run.notes(Note.Kind.REJECTED))
        .satisfiesExactly(
            note -> assertThat(note).contains("no 'split' field"),
            note -> assertThat(note).contains("'split' is 'dev'", "test, train, val"),
            note -> assertThat(note).contains("'split' is 'dev'"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"graph", "text", "labelled"})
  void aFeedWithSharesHasNoFieldSplit(String kind) {
    Feed feed = feed(kind, Map.of("train", 1, "val", 0));
    assertThat(feed.fieldNames().all()).doesNotContain("split");
    InMemoryFeed run = start(feed);
    run.add(0, record("a", "val"));
    run.add(0, record("b", "dev"));
    assertThat(run.finish()).extracting(batch -> batch.metadata("split")).containsOnly("train");
    assertThat(run.counts.get(Counts.BATCHED)).isEqualTo(2);
  }

  @Test
  void onlyTrainingAddsAreNeighboursAndADeleteNeedsNoSplit() {
    Map<String, ?> keys = Map.of("splits", SPLITS, "fanouts", List.of(-1), "exclude", "none");
    InMemoryFeed run = new InMemoryFeed(InMemoryFeed.read(keys, GraphOptions::read), 1);
    for (String row :
        List.of(
            "src=1 split=train",
            "src=2 split=train",
            "src=3 split=train",
            "src=4 split=train",
            "src=5 split=val",
            "src=6 split=test",
            "src=2 op=delete",
            "src=3 op=delete split=test",
            "src=4 op=delete split=dev")) {
      run.add(
          0,
          new TextFields(
              Arrays.stream((row + " dst=0").split(" ", -1))
                  .map(field -> field.split("=", 2))
                  .collect(Collectors.toMap(field -> field[0], field -> field[1]))));
    }
    assertThat(run.finish())
        .hasSize(3)
        .allSatisfy(
            batch ->
                assertThat(
                        Arrays.stream(batch.tensor("edge_index").longs())
                            .map(place -> batch.tensor("n_id").integer((int) place)))
                    .containsExactly(1L, 0L));
    assertThat(run.counts.get(Counts.REJECTED)).isZero();
  }

  @Test
  void aListedSplitThatNoRowNamesIsAWarningAtTheEnd() {
    Feed feed = feed("labelled", SPLITS);
    InMemoryFeed run = start(feed);
    for (int row = 0; row < 200; row++) {
      run.add(0, record("k" + row, row % 2 == 0 ? "train" : "val"));
    }
    run.finish();
    assertThat(FeedDiagnosis.of(feed, run.counts::get, false).stream().map(Warning::text))
        .noneMatch(text -> text.contains("split"));
    assertThat(FeedDiagnosis.of(feed, run.counts::get, true).stream().map(Warning::text))
        .anyMatch(text -> text.startsWith("none of 200 rows names the split test;"));
  }

  @ParameterizedTest
  @CsvSource({"'val test', must be named train", "'0.8 0.2', {train: 0.8", "'train train', twice"})
  void aWrongListIsRefused(String names, String reason) {
    assertThatThrownBy(() -> feed("text", List.of(names.split(" ", -1))))
        .hasMessageStartingWith("splits: ")
        .hasMessageContaining(reason);
  }
}
