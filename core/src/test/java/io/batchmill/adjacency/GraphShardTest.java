package io.batchmill.adjacency;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.batchmill.columnar.Column;
import io.batchmill.state.HeapKeyValueState;
import io.batchmill.state.StateStore;
import io.batchmill.window.Windows;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class GraphShardTest {
  private static final AdjacencySettings SETTINGS =
      new AdjacencySettings(
          new Windows(1),
          AdjacencySettings.Duplicates.KEEP,
          AdjacencySettings.FOREVER,
          false,
          Set.of(EdgeField.NEIGHBOUR, EdgeField.ID));

  private final HeapKeyValueState state = new HeapKeyValueState();
  private GraphShard shard = new GraphShard(SETTINGS, new StateStore(state), Long.MAX_VALUE);
  private Map<String, byte[]> checkpointed = Map.of();
  private long tick;

  /** Updates of node 0, for the neighbours that a function gives. */
  private void apply(int operation, int count, IntToLongFunction neighbourOf) {
    Column zeros = Column.constant(count, 0);
    shard.add(
        tick,
        EdgeUpdates.of(
            zeros,
            zeros,
            Column.constant(count, operation),
            zeros,
            zeros,
            Column.of(count, neighbourOf),
            zeros,
            zeros,
            zeros));
    shard.applyUpTo(tick++);
  }

  private static Neighbourhoods nodeZero(GraphShard shard) {
    return new Neighbourhoods(Column.constant(1, 0), Column.constant(1, 0), 1, number -> shard);
  }

  private long[] neighbours(int... ranks) {
    return nodeZero(shard)
        .select(new int[] {0}, new int[] {0, ranks.length}, ranks)
        .read(EdgeField.NEIGHBOUR);
  }

  /** The bytes that were written since the last checkpoint. */
  private long checkpoint() {
    shard.save();
    long written =
        state.values().entrySet().stream()
            .filter(entry -> entry.getValue() != checkpointed.get(entry.getKey()))
            .mapToLong(entry -> entry.getValue().length)
            .sum();
    checkpointed = new HashMap<>(state.values());
    return written;
  }

  @Test
  void anEdgeAddedToAHubOfTenMillionRewritesNoneOfIt() {
    apply(EdgeUpdates.ADD, 10_000_000, i -> i);
    assertThat(checkpoint()).isGreaterThan(30_000_000);
    apply(EdgeUpdates.ADD, 1, i -> -5);
    assertThat(checkpoint()).isLessThan(1_000);

    apply(EdgeUpdates.DELETE, 2, i -> 1 + 6_000_000L * i);
    assertThat(checkpoint()).isLessThan(1_000);
    shard = new GraphShard(SETTINGS, new StateStore(state), Long.MAX_VALUE);
    assertThat(neighbours(0, 1, 5_999_999, 6_000_000, 9_999_998))
        .containsExactly(0, 2, 6_000_000, 6_000_002, -5);
  }

  @Test
  void aChangelogOfTinyWindowsIsCompacted() {
    for (int window = 0; window < 3000; window++) {
      apply(EdgeUpdates.ADD, 1, i -> tick);
      shard.save();
    }
    assertThat(shard.size().segments()).isLessThan(200);
    shard = new GraphShard(SETTINGS, new StateStore(state), Long.MAX_VALUE);
    assertThat(neighbours(0, 1500, 2999)).containsExactly(0, 1500, 2999);
  }

  @Test
  void aHubsNeighbourIndexStaysRightWhileItGrowsAndShrinks() {
    SplittableRandom random = new SplittableRandom(1);
    Set<Long> linked = new HashSet<>();
    int[] all = IntStream.range(0, 3000).toArray();
    for (int iteration = 0; iteration < 120; iteration++) {
      boolean adds = iteration % 40 < 10;
      long[] others = random.longs(adds ? 200 : 400, 0, all.length).toArray();
      apply(adds ? EdgeUpdates.ADD : EdgeUpdates.DELETE, others.length, i -> others[i]);
      Arrays.stream(others).boxed().forEach(adds ? linked::add : linked::remove);
      Neighbourhoods hub = nodeZero(shard);
      int population = 2000 + 8 * iteration;
      assertThat(hub.nonNeighbours(0, population).toIntArray())
          .isEqualTo(
              IntStream.range(0, population)
                  .filter(other -> !linked.contains((long) other))
                  .toArray());
      boolean[] found = hub.hasNeighbours(new int[all.length], all);
      assertThat(Arrays.stream(all).filter(other -> found[other] != linked.contains((long) other)))
          .isEmpty();
    }
  }

  @Test
  void deletesShrinkTheState() {
    apply(EdgeUpdates.ADD, 100_000, i -> i);
    assertThat(checkpoint()).isCloseTo(shard.size().storedBytes(), within(100L));
    apply(EdgeUpdates.DELETE, 99_000, i -> i);
    checkpoint();
    assertThat(state.values().values().stream().mapToInt(bytes -> bytes.length).sum())
        .isLessThan(3_000);
    assertThat(shard.size().storedBytes()).isBetween(1_000L, 3_000L);
    assertThat(neighbours(0, 999)).containsExactly(99_000, 99_999);
  }
}
