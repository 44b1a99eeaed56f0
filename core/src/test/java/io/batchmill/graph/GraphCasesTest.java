package io.batchmill.graph;

import static io.batchmill.graph.SmallGraph.negatives;
import static io.batchmill.graph.SmallGraph.neighbours;
import static org.assertj.core.api.Assertions.assertThat;

import io.batchmill.batch.Note;
import io.batchmill.batch.Safetensors;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GraphCasesTest {
  private static final Map<String, Object> RATES =
      Map.of("rates", Map.of("src", "user", "dst", "item", "reverse", "rated-by"));

  @Test
  void anUndirectedTargetIsHiddenBothWaysRound() {
    SmallGraph graph = new SmallGraph("undirected", true, "fanouts", List.of(-1), "train-from", 1);
    List.of(1, 2, 3, 4).forEach(leaf -> graph.add(0, 0, leaf));
    graph.add(1, 1, 0);
    Safetensors batch = graph.feed.finish().get(0);
    assertThat(neighbours(batch, 0)).containsExactly(2, 3, 4);
    assertThat(neighbours(batch, 1)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 1000})
  void exclusionNeverShrinksAFanoutHoweverManyCopiesATargetHas(int copies) {
    SmallGraph graph = new SmallGraph("fanouts", List.of(2), "train-from", 1, "epochs", 50);
    graph.add(0, 2, 0);
    graph.add(0, 3, 0);
    IntStream.range(1, copies).forEach(copy -> graph.add(0, 1, 0));
    graph.add(1, 1, 0);
    assertThat(graph.feed.finish())
        .hasSize(50)
        .allSatisfy(batch -> assertThat(neighbours(batch, 0)).containsExactly(2, 3));
  }

  @Test
  void aPairIsInOneSplitEitherWayRound() {
    Set<String> chosen = new HashSet<>();
    for (int seed = 0; seed < 30; seed++) {
      SmallGraph graph =
          new SmallGraph("seed", seed, "splits", Map.of("train", 0.7, "val", 0.2, "test", 0.1));
      graph.add(0, 1, 2);
      graph.add(0, 2, 1);
      graph.add(0, 1, 2);
      List<Safetensors> batches = graph.feed.finish();
      assertThat(batches).hasSize(1);
      assertThat(batches.get(0).tensor("edge_label").size()).isEqualTo(3);
      chosen.add(batches.get(0).metadata("split"));
    }
    assertThat(chosen).hasSize(3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"456", "654", "564"})
  void aTargetSeesOnlyEarlierEdgesAtAnyHop(String arrival) {
    SmallGraph graph =
        new SmallGraph(
            "visibility",
            "before-target",
            "fanouts",
            List.of(-1, -1),
            "batch-size",
            1,
            "edge-fields",
            List.of("time"));
    for (int digit : arrival.chars().toArray()) {
      int time = digit - '0';
      graph.add(time, time, 0);
      graph.add(time, 10 + time, 4);
    }
    graph.add(5, 0, 99);
    Safetensors batch =
        graph.feed.finish().stream()
            .filter(shown -> shown.tensor("n_id").longs()[1] == 99)
            .findFirst()
            .orElseThrow();
    assertThat(neighbours(batch, 0)).containsExactly(4);
    assertThat(neighbours(batch, 4)).containsExactly(14);
    assertThat(batch.tensor("edge_time").longs()).containsExactly(4, 4);
  }

  @Test
  void negativesRunOutWithoutHanging() {
    SmallGraph graph =
        new SmallGraph("relations", RATES, "negatives", 2, "window", "10 ms", "train-from", 1);
    graph.add(0, 8, 3);
    graph.add(1, 7, 1);
    graph.add(1, 7, 2);
    graph.add(10, 7, 3);
    List<Safetensors> batches = graph.feed.finish();
    assertThat(negatives(batches.get(0))).containsExactly(3, 3);
    assertThat(negatives(batches.get(1))).isEmpty();
    assertThat(graph.feed.counts.get("missing_negatives")).isEqualTo(4);
  }

  @Test
  void theCentreOfALargeStarGetsItsFewNegatives() {
    SmallGraph graph = new SmallGraph("negatives", 3, "batch-size", 10_000, "train-from", 1);
    graph.add(0, -1, -2);
    IntStream.rangeClosed(1, 50_000).forEach(leaf -> graph.add(1, 0, leaf));
    assertThat(graph.feed.finish())
        .hasSize(5)
        .allSatisfy(batch -> assertThat(negatives(batch)).hasSize(20_000).containsOnly(-1, -2));
  }

  @Test
  void theVeryFirstEdgeMakesABatchWithoutNeighbours() {
    SmallGraph graph = new SmallGraph("fanouts", List.of(5, 5));
    graph.add(0, Long.MIN_VALUE, Long.MAX_VALUE);
    Safetensors batch = graph.feed.finish().get(0);
    assertThat(batch.tensor("n_id").longs()).containsExactly(Long.MIN_VALUE, Long.MAX_VALUE);
    assertThat(batch.tensor("edge_index").shape()).containsExactly(2, 0);
    assertThat(batch.tensor("num_sampled_nodes").longs()).containsExactly(2, 0, 0);
  }

  @Test
  void theLastEdgeDeletedTwiceLeavesAnEmptyGraph() {
    SmallGraph graph = new SmallGraph("fanouts", List.of(5), "window", "10 ms");
    graph.add(0, 1, 2);
    graph.add(10, 1, 2, "op", "delete");
    graph.add(20, 1, 2, "op", "DELETE");
    graph.feed.close(29);
    graph.feed.drain();
    graph.feed.restart();
    graph.add(30, 2, 3);
    assertThat(graph.feed.finish())
        .hasSize(2)
        .allSatisfy(batch -> assertThat(batch.tensor("edge_index").size()).isZero());
  }

  @Test
  void withRetentionTheStateLevelsOff() {
    SmallGraph graph =
        new SmallGraph(
            "fanouts",
            List.of(2),
            "negatives",
            1,
            "window",
            "1 ms",
            "retention",
            "20 ms",
            "shards",
            4);
    SplittableRandom random = new SplittableRandom(1);
    long[] highest = new long[4];
    for (int window = 0; window < 400; window++) {
      for (int edge = 0; edge < 200; edge++) {
        graph.add(window, random.nextInt(1000), random.nextInt(1000));
      }
      graph.feed.close(window);
      graph.feed.drain();
      graph.feed.checkpoint();
      highest[window / 100] = Math.max(highest[window / 100], graph.feed.stateBytes());
    }
    assertThat(highest[3]).isLessThan(highest[1] * 11 / 10);
  }

  @ParameterizedTest
  @CsvSource({
    "relation, likes, 'is not declared; add it to relations'",
    "relation, rated-by, 'with src and dst swapped'",
    "src, alice, 'set node-ids: dense'",
    "dst, 1.5, 'set node-ids: dense'",
    "op, upsert, 'make it add or delete'",
    "id, x1, 'no 64-bit integer'",
    "weight, -1, 'needs a finite number, 0 or more'",
    "weight, NaN, 'needs a finite number, 0 or more'",
    "src, , 'name yours in input.fields'"
  })
  void aBadRecordIsRejectedWithWhatToChange(String field, String value, String advice) {
    SmallGraph graph = new SmallGraph("relations", RATES, "strategy", "weighted", "negatives", 1);
    graph.add(0, 8, 9, field, value);
    graph.add(0, 1, 2);
    assertThat(graph.feed.finish().get(0).tensor("n_id").longs())
        .as("the record left no trace")
        .containsExactly(1, 2);
    assertThat(graph.feed.notes(Note.Kind.REJECTED)).singleElement().asString().contains(advice);
  }

  @Test
  void anyWeightIsAcceptedUnlessTheStrategyIsWeighted() {
    SmallGraph graph =
        new SmallGraph("fanouts", List.of(-1), "exclude", "none", "edge-fields", List.of("weight"));
    graph.add(0, 1, 0, "weight", "-10");
    graph.add(0, 2, 0, "weight", "inf");
    assertThat(graph.feed.finish().get(0).tensor("edge_weight").floats())
        .containsExactly(-10, Float.POSITIVE_INFINITY);
  }
}
