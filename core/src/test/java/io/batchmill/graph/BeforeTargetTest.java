package io.batchmill.graph;

import static org.assertj.core.api.Assertions.assertThat;

import io.batchmill.batch.Safetensors;
import io.batchmill.input.TextFields;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BeforeTargetTest {
  private static final Map<String, Object> VISITS =
      Map.of("visits", Map.of("src", "user", "dst", "page"));

  /** Each pair as "src>dst@time", with a ! before a negative, and the edges of its subgraph. */
  private static Map<String, List<String>> subgraphs(SmallGraph graph) {
    Map<String, List<String>> all = new TreeMap<>();
    for (Safetensors batch : graph.feed.finish()) {
      long[] ids = batch.tensor("n_id").longs();
      long[] pairOfNode = batch.tensor("batch").longs();
      long[] ends = batch.tensor("edge_label_index").longs();
      long[] edges = batch.tensor("edge_index").longs();
      float[] labels = batch.tensor("edge_label").floats();
      for (int pair = 0; pair < labels.length; pair++) {
        List<String> own = new ArrayList<>();
        for (int edge = 0; edge < edges.length / 2; edge++) {
          if (pairOfNode[(int) edges[edge]] == pair) {
            own.add(edge(ids, edges, edge));
          }
        }
        long time = batch.tensor("edge_label_time").integer(pair);
        all.put((labels[pair] == 1 ? "" : "!") + edge(ids, ends, pair) + "@" + time, own);
      }
    }
    return all;
  }

  private static String edge(long[] ids, long[] index, int edge) {
    return ids[(int) index[edge]] + ">" + ids[(int) index[index.length / 2 + edge]];
  }

  private static SmallGraph temporal(Object... keysAndValues) {
    List<Object> keys =
        new ArrayList<>(List.of("visibility", "before-target", "fanouts", List.of(-1)));
    keys.addAll(List.of(keysAndValues));
    return new SmallGraph(keys.toArray());
  }

  @ParameterizedTest
  @ValueSource(strings = {"id", "pair", "none"})
  void aPairSeesAnEarlierTargetOfItsOwnBatch(String exclude) {
    SmallGraph graph = temporal("exclude", exclude);
    graph.add(1, 1, 2);
    graph.add(2, 3, 2);
    assertThat(subgraphs(graph)).isEqualTo(Map.of("1>2@1", List.of(), "3>2@2", List.of("1>2")));
  }

  @Test
  void aNegativeHidesTheEdgesBetweenItsOwnEndsAsATargetDoes() {
    SmallGraph graph = temporal("exclude", "pair", "negatives", 1, "train-from", 2);
    graph.add(1, 2, 1);
    graph.add(1, 3, 1);
    graph.add(2, 1, 2);
    assertThat(subgraphs(graph))
        .isEqualTo(Map.of("1>2@2", List.of("3>1"), "!1>3@2", List.of("2>1")));
  }

  @Test
  void anEdgeWithTheTargetsIdIsHiddenFromItsNegativesToo() {
    SmallGraph graph = temporal("undirected", true, "negatives", 1, "train-from", 2);
    graph.add(1, 1, 2, "id", "7");
    graph.add(1, 3, 3);
    graph.add(2, 1, 2, "id", "7");
    assertThat(subgraphs(graph)).isEqualTo(Map.of("1>2@2", List.of(), "!1>3@2", List.of("3>3")));
  }

  @Test
  void aNodeThatHasNotAppearedYetIsNoNegative() {
    SmallGraph graph = temporal("relations", VISITS, "negatives", 1);
    graph.add(1, 1, 10);
    graph.add(1_000_000, 2, 20);
    assertThat(subgraphs(graph)).containsOnlyKeys("1>10@1", "2>20@1000000", "!2>10@1000000");
    assertThat(graph.feed.counts.get("missing_negatives")).isEqualTo(1);
  }

  @Test
  void aLateTargetGetsNoNegativeFromTheWindowsThatItMissed() {
    SmallGraph graph = temporal("relations", VISITS, "negatives", 5, "window", "10 ms");
    graph.add(1, 1, 10);
    graph.add(15, 1, 20);
    graph.feed.close(19);
    graph.feed.drain();
    graph.feed.restart();
    graph.feed.add(20, 5, new TextFields(Map.of("src", "2", "dst", "30")));
    assertThat(subgraphs(graph)).containsOnlyKeys("1>10@1", "1>20@15", "2>30@5", "!2>10@5");
  }

  /** With more negatives than pages, each target gets every page that it may have. */
  @ParameterizedTest
  @ValueSource(strings = {"all", "20 ms"})
  void negativesAreAllTheEarlierNodesHoweverTheRowsArrive(String window) {
    for (int seed = 0; seed < 20; seed++) {
      SplittableRandom random = new SplittableRandom(seed);
      SmallGraph graph =
          temporal("relations", VISITS, "negatives", 40, "window", window, "train-from", 30);
      List<int[]> rows =
          IntStream.range(0, 60)
              .mapToObj(row -> new int[] {random.nextInt(100), row, 100 + random.nextInt(30)})
              .toList();
      for (int[] row : rows) {
        graph.add(row[0], row[1], row[2]);
        if (random.nextInt(8) == 0) {
          graph.feed.restart();
        }
      }
      List<String> expected = new ArrayList<>();
      for (int[] target : rows.stream().filter(row -> row[0] >= 30).toList()) {
        rows.stream()
            .filter(row -> row[0] <= target[0])
            .map(row -> row[2])
            .distinct()
            .forEach(
                page ->
                    expected.add(
                        (page == target[2] ? "" : "!") + target[1] + ">" + page + "@" + target[0]));
      }
      assertThat(subgraphs(graph)).as("seed %d", seed).containsOnlyKeys(expected);
    }
  }
}
