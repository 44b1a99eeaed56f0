package io.batchmill.adjacency;

import static org.assertj.core.api.Assertions.assertThat;

import io.batchmill.columnar.Column;
import io.batchmill.columnar.Table;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class GrowableCsrTest {
  /** Values start narrow and end 8 bytes wide, and the graph grows, drains and grows again. */
  @Test
  void holdsWhatAMapOfListsHolds() {
    for (int seed = 0; seed < 10; seed++) {
      SplittableRandom random = new SplittableRandom(seed);
      GrowableCsr csr = new GrowableCsr(1);
      Map<Long, List<Long>> model = new TreeMap<>();
      for (int iteration = 0; iteration < 64; iteration++) {
        if (iteration % 32 < 20) {
          int shift = 63 - iteration;
          long[] values =
              random.longs(random.nextInt(1, 6000)).map(value -> value >> shift).toArray();
          Column nodes =
              Column.of(
                  Arrays.stream(values)
                      .map(value -> random.nextLong(1 + random.nextLong(2000)) * -7919)
                      .toArray());
          csr.append(Table.of(Column.of(values), nodes));
          for (int row = 0; row < values.length; row++) {
            model.computeIfAbsent(nodes.get(row), node -> new ArrayList<>()).add(values[row]);
          }
        } else {
          model.forEach((node, values) -> removeSome(csr, node, values, random));
          model.values().removeIf(List::isEmpty);
          csr.trim();
        }
        assertThat(contents(csr).equals(model))
            .as("seed %d, iteration %d", seed, iteration)
            .isTrue();
      }
    }
  }

  private static void removeSome(
      GrowableCsr csr, long node, List<Long> values, SplittableRandom random) {
    IntArrayList offsets = new IntArrayList();
    int offset = RowPointerTable.start(csr.range(node));
    for (Iterator<Long> edge = values.iterator(); edge.hasNext(); offset++) {
      edge.next();
      if (random.nextInt(3) == 0) {
        edge.remove();
        offsets.add(offset);
      }
    }
    csr.remove(node, offsets);
  }

  private static Map<Long, List<Long>> contents(GrowableCsr csr) {
    Map<Long, List<Long>> contents = new TreeMap<>();
    csr.export(
        1000,
        rows -> {
          for (int row = 0; row < rows.size(); row++) {
            contents
                .computeIfAbsent(rows.column(1).get(row), node -> new ArrayList<>())
                .add(rows.column(0).get(row));
          }
        });
    return contents;
  }
}
