package io.batchmill.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import io.batchmill.block.RowBlock;
import io.batchmill.columnar.Column;
import io.batchmill.columnar.Table;
import io.batchmill.dictionary.DictionarySlice;
import io.batchmill.graph.GraphOptions;
import io.batchmill.state.HeapKeyValueState;
import io.batchmill.state.StateStore;
import io.batchmill.testing.InMemoryFeed;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

class WindowBufferTest {
  private static final int FULL_BLOCK = 1 << 15;

  @Test
  void fullBlocksStayOnTheHeapUntilAllKeyGroupsTogetherExceedTheBudget() {
    Map<String, byte[]> stored = new HashMap<>();
    Map<Integer, StateStore> stores = new HashMap<>();
    for (int keyGroup = 0; keyGroup < WindowBuffer.KEY_GROUPS; keyGroup++) {
      stores.put(keyGroup, new StateStore(new HeapKeyValueState(stored)));
    }
    WindowBuffer windowBuffer =
        new WindowBuffer(InMemoryFeed.read(Map.of(), GraphOptions::read), stores);

    long blocks = 0;
    for (; stored.isEmpty() && blocks < 1000; blocks++) {
      Table rows =
          Table.of(Column.constant(FULL_BLOCK, 0), Column.range(blocks * FULL_BLOCK, FULL_BLOCK));
      windowBuffer.add(new RowBlock(0, rows, DictionarySlice.NONE));
    }
    assertThat(blocks * FULL_BLOCK).isBetween(1_000_000L, 1_100_000L);
  }
}
