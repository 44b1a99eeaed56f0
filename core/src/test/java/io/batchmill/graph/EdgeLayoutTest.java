package io.batchmill.graph;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.batchmill.batch.CscLayout;
import io.batchmill.batch.Safetensors;
import io.batchmill.batch.Tensor;
import io.batchmill.testing.InMemoryFeed;
import io.batchmill.testing.RandomHistory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class EdgeLayoutTest {
  static LongStream seeds() {
    return LongStream.range(0, 40);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void cscExpandsToTheBytesOfTheDefaultLayout(long seed) {
    RandomHistory history = new RandomHistory(seed);
    compareLayouts(
        layout -> {
          Map<String, Object> keys = new HashMap<>(history.keys);
          keys.put("edge-layout", layout);
          InMemoryFeed feed = new InMemoryFeed(InMemoryFeed.read(keys, GraphOptions::read), 2);
          history.updates.forEach(update -> feed.add(update.time(), RandomHistory.fields(update)));
          return feed.finish();
        });
  }

  /** The neighbours of a star's leaves all have position 0, so the columns decide the type. */
  @ParameterizedTest
  @CsvSource({"127, I8", "128, I16", "32767, I16", "32768, I32"})
  void edgeRowHasTheTypeOfEdgeIndex(int leaves, Tensor.Type type) {
    Safetensors batch = compareLayouts(layout -> star(leaves, layout)).get(0);

    assertThat(batch.tensor("edge_row").type()).isEqualTo(type);
    assertThat(batch.tensor("edge_count").type()).isEqualTo(Tensor.Type.I8);
  }

  @Test
  void countsThatDoNotFitTheEdgesAreRefused() {
    Safetensors batch = star(2, "csc").get(0);
    for (int[] counts : new int[][] {{0, 1, 0}, {0, 3, -1}}) {
      batch.tensors().put("edge_count", Tensor.of(counts, 3));
      assertThatThrownBy(() -> CscLayout.expand(batch)).hasMessageContaining("does not add up");
    }
  }

  private static List<Safetensors> star(int leaves, String layout) {
    SmallGraph graph =
        new SmallGraph(
            "edge-layout", layout, "fanouts", List.of(1), "exclude", "none", "batch-size", leaves);
    for (int leaf = 1; leaf <= leaves; leaf++) {
      graph.add(0, 0, leaf);
    }
    return graph.feed.finish();
  }

  /** Returns the batches in the CSC layout. */
  private static List<Safetensors> compareLayouts(Function<String, List<Safetensors>> run) {
    List<Safetensors> coo = run.apply("coo");
    List<Safetensors> csc = run.apply("csc");
    assertThat(csc).hasSameSizeAs(coo);
    for (int i = 0; i < csc.size(); i++) {
      assertThat(csc.get(i).tensors()).doesNotContainKey("edge_index");
      assertThat(CscLayout.expand(csc.get(i)).toBytes()).isEqualTo(coo.get(i).toBytes());
    }
    return csc;
  }
}
