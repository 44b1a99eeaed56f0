package io.batchmill.operators;

import static org.assertj.core.api.Assertions.assertThat;

import io.batchmill.dictionary.Excerpt;
import io.batchmill.operators.graph.GraphKeys;
import io.batchmill.state.MemoryCells;
import io.batchmill.state.Store;
import io.batchmill.window.Holding;
import io.batchmill.window.Rows;
import io.batchmill.wire.Column;
import io.batchmill.wire.Table;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

class HoldingTest {
  private static final int FULL_BLOCK = 1 << 15;

  @Test
  void fullBlocksStayOnTheHeapUntilAllShelvesTogetherHoldTooMany() {
    Map<String, byte[]> stored = new HashMap<>();
    Map<Integer, Store> stores = new HashMap<>();
    for (int shelf = 0; shelf < Holding.SHELVES; shelf++) {
      stores.put(shelf, new Store(new MemoryCells(stored)));
    }
    Holding holding = new Holding(InMemoryFeed.read(Map.of(), GraphKeys::read), stores);

    long blocks = 0;
    for (; stored.isEmpty() && blocks < 1000; blocks++) {
      Table rows =
          Table.of(
              Column.constant(FULL_BLOCK, 0), Column.counting(blocks * FULL_BLOCK, FULL_BLOCK));
      holding.add(new Rows(0, rows, Excerpt.NONE));
    }
    assertThat(blocks * FULL_BLOCK).isBetween(1_000_000L, 1_100_000L);
  }
}
