package io.batchmill.labelled;

import static org.assertj.core.api.Assertions.assertThat;

import io.batchmill.state.HeapKeyValueState;
import io.batchmill.state.StateStore;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SplitMemoryTest {
  @Test
  void aCheckpointWritesOnlyWhatChanged() {
    HeapKeyValueState state = new HeapKeyValueState();
    SplitMemory memory = new SplitMemory(new StateStore(state));
    IntStream.rangeClosed(1, 100_000).forEach(key -> memory.remember(key, key % 256, -1000));
    memory.save();
    Map<String, byte[]> before = Map.copyOf(state.values());
    memory.remember(7, 7, 0);
    memory.save();

    assertThat(
            state.values().entrySet().stream()
                .filter(entry -> entry.getValue() != before.get(entry.getKey()))
                .mapToInt(entry -> entry.getValue().length)
                .sum())
        .isBetween(1, 200);
    SplitMemory restored = new SplitMemory(new StateStore(state));
    assertThat(restored.split(255)).isEqualTo(255);
    restored.forget(-1000);
    assertThat(restored.size()).isEqualTo(1);
    assertThat(restored.split(7)).isEqualTo(7);
  }
}
