package io.batchmill.state;

import static org.assertj.core.api.Assertions.assertThat;

import io.batchmill.columnar.Column;
import io.batchmill.wire.StoredFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TickBufferTest {
  private final HeapKeyValueState state = new HeapKeyValueState();

  private TickBuffer<Column> open(long budget) {
    return new TickBuffer<>(
        new StateStore(state), new StoredFormat("test", 1), "b", Column::read, budget);
  }

  @ParameterizedTest
  @ValueSource(longs = {0, 500, 20_000, Long.MAX_VALUE})
  void itAgreesWithASortedMapAcrossSpillsAndRestores(long budget) {
    SplittableRandom random = new SplittableRandom(budget);
    TreeMap<Long, List<Long>> model = new TreeMap<>();
    TickBuffer<Column> buffer = open(budget);
    for (long turn = 0; turn < 10_000 || !model.isEmpty(); turn++) {
      if (turn < 10_000 && random.nextInt(5) > 0) {
        long tick = turn / 10 - 100 + random.nextInt(200);
        buffer.add(tick, Column.constant(1, turn), random.nextInt(50) == 0 ? 10_000 : 1);
        model.computeIfAbsent(tick, unused -> new ArrayList<>()).add(turn);
      } else if (!model.isEmpty()) {
        Map.Entry<Long, List<Long>> first = model.pollFirstEntry();
        assertThat(buffer.firstTick()).isEqualTo(first.getKey());
        assertThat(buffer.take(first.getKey()).stream().map(Column::min))
            .containsExactlyElementsOf(first.getValue());
      }
      if (random.nextInt(300) == 0) {
        buffer.save();
        buffer = open(budget);
      }
    }
    assertThat(buffer.estimatedSize()).isZero();
    assertThat(buffer.hasUpTo(Long.MAX_VALUE)).isFalse();
    assertThat(state.values()).as("the index alone is left").hasSize(1);
  }

  @Test
  void aShortWaitCostsNoWriteAndSmallTicksSharePages() {
    TickBuffer<Column> buffer = open(50_000);
    buffer.add(0, Column.constant(1, 0), 100);
    buffer.take(0);
    buffer.save();
    assertThat(state.values()).isEmpty();
    for (int tick = 1; tick <= 100_000; tick++) {
      buffer.add(tick, Column.constant(1, tick), 1);
    }
    assertThat(state.values()).hasSizeBetween(100, 1_000);
  }
}
