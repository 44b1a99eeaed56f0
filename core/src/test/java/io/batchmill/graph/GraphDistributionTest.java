package io.batchmill.graph;

import static org.assertj.core.api.Assertions.assertThat;

import io.batchmill.batch.Safetensors;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.commons.math3.stat.inference.ChiSquareTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Seeded chi-squared tests: each epoch draws again for the same single target. */
class GraphDistributionTest {
  private static final int DRAWS = 4_000;

  private static void assertShares(
      SmallGraph graph, Function<Safetensors, Object> outcome, Map<Object, Double> shares) {
    Map<Object, Long> seen =
        graph.feed.finish().stream().collect(Collectors.groupingBy(outcome, Collectors.counting()));
    assertThat(seen.keySet()).isEqualTo(shares.keySet());
    double[] expected = shares.values().stream().mapToDouble(share -> share).toArray();
    assertThat(
            new ChiSquareTest()
                .chiSquareTest(expected, shares.keySet().stream().mapToLong(seen::get).toArray()))
        .isGreaterThan(0.001);
  }

  private static Object neighboursOfZero(Safetensors batch) {
    return LongStream.of(SmallGraph.neighbours(batch, 0)).boxed().toList();
  }

  @ParameterizedTest
  @CsvSource({"window, 0", "window, 1", "window, 9", "before-target, 0"})
  void everySubsetOfTheVisibleNeighboursIsAsLikely(String visibility, int hiddenCopies) {
    SmallGraph graph =
        new SmallGraph(
            "fanouts",
            List.of(2),
            "train-from",
            1,
            "epochs",
            DRAWS,
            "visibility",
            visibility,
            "exclude",
            "pair");
    Map<Object, Double> shares = new HashMap<>();
    for (long node = 1; node <= 6; node++) {
      graph.add(0, node, 0);
      for (long other = node + 1; other <= 6; other++) {
        shares.put(List.of(node, other), 1.0);
      }
    }
    IntStream.range(0, hiddenCopies).forEach(copy -> graph.add(0, 99, 0));
    graph.add(1, 0, 99);
    assertShares(graph, GraphDistributionTest::neighboursOfZero, shares);
  }

  @Test
  void weightedDrawsAreWithoutReplacementAndSkipZeros() {
    SmallGraph graph =
        new SmallGraph(
            "fanouts", List.of(2), "train-from", 1, "epochs", DRAWS, "strategy", "weighted");
    Map<Object, Double> shares = new HashMap<>();
    for (long weight = 0; weight <= 4; weight++) {
      graph.add(0, 10 + weight, 0, "weight", "" + weight);
      for (long other = weight + 1; weight > 0 && other <= 4; other++) {
        shares.put(
            List.of(10 + weight, 10 + other),
            weight * other * (1 / (10.0 - weight) + 1 / (10.0 - other)));
      }
    }
    graph.add(1, 0, 99);
    assertShares(graph, GraphDistributionTest::neighboursOfZero, shares);
  }

  /** There are 64 shards, and the nodes differ widely in degree. */
  @ParameterizedTest
  @CsvSource({"6, as-is", "6, dense", "150, as-is"})
  void negativesAreUniformOverTheNodesSeenSoFar(int nodes, String ids) {
    SmallGraph graph =
        new SmallGraph("negatives", 1, "train-from", 1, "epochs", DRAWS, "node-ids", ids);
    Map<Object, Double> shares = new HashMap<>();
    graph.add(0, 0, 1);
    for (long node = 2; node < nodes; node++) {
      graph.add(0, node, node / 10);
      shares.put(node, 1.0);
    }
    graph.add(1, 0, 2);
    shares.remove(2L);
    assertShares(graph, batch -> SmallGraph.negatives(batch)[0], shares);
  }

  @Test
  void everyOrderOfAWindowsTargetsIsAsLikely() {
    SmallGraph graph = new SmallGraph("epochs", DRAWS);
    List.of(1, 2, 3).forEach(src -> graph.add(0, src, 0));
    Map<Object, Double> shares = new HashMap<>();
    List.of("123", "132", "213", "231", "312", "321")
        .forEach(order -> shares.put(order + "0", 1.0));
    assertShares(
        graph,
        batch ->
            LongStream.of(batch.tensor("n_id").longs())
                .mapToObj(Long::toString)
                .collect(Collectors.joining()),
        shares);
  }
}
