package io.batchmill.text;

import io.batchmill.columnar.ListColumn;
import io.batchmill.plan.Cutter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Cuts batches for {@code layout: flat}. A batch takes sentences in their given order until the
 * next does not fit. Nothing is padded, so there is no need to sort them by length.
 */
record FlatCutter(ListColumn sentences, int maxTokens) implements Cutter {
  @Override
  public Cuts cut(int[] rows) {
    List<int[]> full = new ArrayList<>();
    int from = 0;
    int tokens = 0;
    for (int i = 0; i < rows.length; i++) {
      tokens += sentences.length(rows[i]);
      int next = i + 1 < rows.length ? sentences.length(rows[i + 1]) : 1;
      if (tokens + next > maxTokens) {
        full.add(Arrays.copyOfRange(rows, from, i + 1));
        from = i + 1;
        tokens = 0;
      }
    }
    return new Cuts(full, Arrays.copyOfRange(rows, from, rows.length));
  }
}
