package io.batchmill.graph;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.batchmill.adjacency.SegmentFiles;
import io.batchmill.batch.Note;
import io.batchmill.batch.Safetensors;
import io.batchmill.model.GraphModel;
import io.batchmill.model.Update;
import io.batchmill.testing.InMemoryFeed;
import io.batchmill.testing.RandomHistory;
import io.batchmill.window.Windows;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class GraphPropertyTest {
  @TempDir static Path folder;

  /** Run with -Dhistories=20000 for a longer search. */
  static LongStream seeds() {
    return LongStream.range(0, Long.getLong("histories", 400));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void batchesMatchTheModelAndSurviveRestartsAndResharding(long seed) {
    RandomHistory history = new RandomHistory(seed);
    InMemoryFeed plain = plainRun(history.keys, history.updates);
    List<Safetensors> batches = plain.finish();

    GraphModel model = model(history.keys, history.updates, plain);
    if (history.keys.containsKey("splits")) {
      // Pairs that are never targets have a split too.
      Map<String, Object> everyPair = new HashMap<>(history.keys);
      everyPair.keySet().removeAll(Set.of("train-from", "remainder"));
      model.learnSplits(plainRun(everyPair, history.updates).finish());
    }
    assertThat(model.check(batches))
        .as("missing negatives with %s", history.keys)
        .isEqualTo(plain.counts.get("missing_negatives"));

    InMemoryFeed disturbed = disturbedRun(history, new SplittableRandom(seed));
    assertThat(disturbed.batches)
        .usingElementComparator((a, b) -> Arrays.compare(a.bytes(), b.bytes()))
        .containsExactlyElementsOf(plain.batches);
    assertThat(disturbed.notes).isEqualTo(plain.notes);
    assertThat(disturbed.counts.byName()).isEqualTo(plain.counts.byName());
  }

  @ParameterizedTest
  @ValueSource(strings = {"pair", "id", "none"})
  void aPairSeesAnEarlierTargetOfItsBatch(String exclude) {
    List<Safetensors> batches =
        checkedRun(
            Map.of("visibility", "before-target", "fanouts", List.of(5), "exclude", exclude),
            Update.add(0, 1, 1, "edge", "1", "2"),
            Update.add(0, 2, 2, "edge", "3", "2"));

    assertThat(batches.get(0).tensor("num_sampled_edges").longs()).containsExactly(1);
  }

  @Test
  void aNegativeHasAppearedByItsTime() {
    List<Safetensors> batches =
        checkedRun(
            Map.of(
                "visibility",
                "before-target",
                "negatives",
                1,
                "shuffle",
                false,
                "relations",
                Map.of("edge", Map.of("src", "user", "dst", "page"))),
            Update.add(0, 1, 1, "edge", "1", "10"),
            Update.add(0, 1_000_000, 2, "edge", "2", "20"));

    assertThat(batches.get(0).tensor("edge_label_time").longs())
        .containsExactly(1, 1_000_000, 1_000_000);
  }

  @Test
  void theModelNoticesAFeedThatBreaksARule() {
    RandomHistory history =
        LongStream.range(0, 100)
            .mapToObj(RandomHistory::new)
            .filter(
                h ->
                    h.updates.size() > 200
                        && h.updates.stream().map(Update::src).distinct().count() > 20)
            .findFirst()
            .orElseThrow();
    history.keys.clear();
    history.keys.putAll(
        Map.of(
            "window",
            "10 ms",
            "batch-size",
            8,
            "fanouts",
            List.of(3, 3),
            "undirected",
            true,
            "negatives",
            1,
            "strategy",
            "recent"));
    InMemoryFeed right = plainRun(history.keys, history.updates);
    List<Safetensors> rightBatches = right.finish();
    model(history.keys, history.updates, right).check(rightBatches);

    Map.of(
            "exclude",
            "none",
            "undirected",
            "false",
            "visibility",
            "before-window",
            "duplicates",
            "last",
            "retention",
            "0 ms",
            "negatives",
            "2",
            "strategy",
            "uniform",
            "epochs",
            "2")
        .forEach(
            (key, other) -> {
              Map<String, Object> wrong = new HashMap<>(history.keys);
              wrong.put(key, other);
              List<Safetensors> wrongBatches = plainRun(wrong, history.updates).finish();
              assertThatThrownBy(
                      () -> model(history.keys, history.updates, right).check(wrongBatches),
                      "the model accepts a feed with %s: %s",
                      key,
                      other)
                  .isInstanceOf(AssertionError.class);
            });
  }

  private static List<Safetensors> checkedRun(Map<String, Object> keys, Update... updates) {
    InMemoryFeed feed = plainRun(keys, List.of(updates));
    List<Safetensors> batches = feed.finish();
    assertThat(model(keys, List.of(updates), feed).check(batches))
        .isEqualTo(feed.counts.get("missing_negatives"));
    return batches;
  }

  private static GraphModel model(
      Map<String, Object> keys, List<Update> updates, InMemoryFeed feed) {
    return new GraphModel(
        keys, updates, feed.notes(Note.Kind.DICTIONARY).stream().map(GraphModel::json).toList());
  }

  private static InMemoryFeed plainRun(Map<String, Object> keys, List<Update> updates) {
    InMemoryFeed feed = feed(keys, 1, 1);
    updates.forEach(update -> feed.add(update.tick(), update.time(), RandomHistory.fields(update)));
    return feed;
  }

  /**
   * Runs the same input with other shards, subtasks, segments and block boundaries, a planner that
   * lags, batches that share launches, checkpoints and restarts. None of these may change the
   * output.
   */
  private static InMemoryFeed disturbedRun(RandomHistory history, SplittableRandom random) {
    int maxSegmentEdges = random.nextBoolean() ? 7 : 1000;
    InMemoryFeed feed =
        new InMemoryFeed(
            graphFeed(history.keys, random.nextBoolean() ? 3 : 64),
            random.nextInt(4),
            () -> new SegmentFiles(folder, 7, maxSegmentEdges));
    long tick = history.updates.get(0).tick();
    for (Update update : history.updates) {
      if (update.tick() != tick && random.nextInt(4) > 0) {
        feed.close(update.tick() - 1);
      }
      tick = update.tick();
      feed.add(tick, update.time(), RandomHistory.fields(update));
      disturb(feed, random, Math.max(6, history.updates.size() / 6));
      if (random.nextInt(3) == 0) {
        feed.step(random.nextInt(1, 6));
      }
    }
    feed.close(Windows.END);
    while (feed.step(random.nextInt(1, 12))) {
      disturb(feed, random, 20);
    }
    return feed;
  }

  private static void disturb(InMemoryFeed feed, SplittableRandom random, int rarity) {
    switch (random.nextInt(rarity)) {
      case 0 -> feed.restart();
      case 1 -> feed.checkpoint();
      case 2, 3, 4 -> feed.endBlock();
      default -> {}
    }
  }

  private static InMemoryFeed feed(Map<String, Object> keys, int shards, int subtasks) {
    return new InMemoryFeed(graphFeed(keys, shards), subtasks);
  }

  private static GraphFeed graphFeed(Map<String, Object> keys, int shards) {
    Map<String, Object> all = new HashMap<>(keys);
    all.put("shards", shards);
    return InMemoryFeed.read(all, GraphOptions::read);
  }
}
