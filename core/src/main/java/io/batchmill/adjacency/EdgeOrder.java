package io.batchmill.adjacency;

import io.batchmill.columnar.Column;
import io.batchmill.columnar.IndexSort;
import io.batchmill.columnar.Table;
import java.util.Arrays;
import java.util.function.IntToLongFunction;

/**
 * The order of a node's edges. It follows from the edges alone and never from how they are cut into
 * segments, so a draw by rank gives the same edge before and after a compaction.
 */
public enum EdgeOrder {
  ARRIVAL,
  /** By time, then by arrival. */
  TIME,
  /** By {@link #weightClass}, then by time, then by arrival. */
  WEIGHT_CLASS;

  /** The class of the weight 0. */
  public static final int NO_WEIGHT = Double.MIN_EXPONENT - 1;

  /**
   * Returns the weight whose bits are stored. A sum that overflowed counts as the largest float.
   */
  public static double weight(long bits) {
    return Math.min(Float.intBitsToFloat((int) bits), Float.MAX_VALUE);
  }

  /** Returns the binary exponent of a weight, so the weights of a class differ by less than 2. */
  public static int weightClass(long bits) {
    return Math.getExponent(weight(bits));
  }

  /** Compares two edges by their values, which an order of arrival does not have. */
  int compare(Segment one, int offset, Segment other, int otherOffset) {
    int order =
        this == WEIGHT_CLASS
            ? Integer.compare(one.weightClass(offset), other.weightClass(otherOffset))
            : 0;
    if (order == 0) {
      order = Long.compare(one.time(offset), other.time(otherOffset));
    }
    return order != 0 ? order : Long.compare(one.sequence(offset), other.sequence(otherOffset));
  }

  /** Returns the numbers of {@link EdgeRows} in this order. */
  int[] sort(Table rows) {
    int[] order = IndexSort.identity(rows.size());
    if (this != ARRIVAL) {
      order = sortBy(order, rows.column(EdgeRows.SEQUENCE)::get);
      order = sortBy(order, EdgeField.TIME.columnIn(rows)::get);
    }
    Column weights = EdgeField.WEIGHT.columnIn(rows);
    return this == WEIGHT_CLASS ? sortBy(order, row -> weightClass(weights.get(row))) : order;
  }

  /** Sorts row numbers by a key, and keeps the order of equal ones. */
  static int[] sortBy(int[] rows, IntToLongFunction keyOf) {
    long[] keys = new long[rows.length];
    boolean sorted = true;
    for (int i = 0; i < keys.length; i++) {
      keys[i] = keyOf.applyAsLong(rows[i]);
      sorted &= i == 0 || keys[i - 1] <= keys[i];
    }
    if (sorted) {
      return rows;
    }
    int[] order = IndexSort.ascending(keys);
    Arrays.setAll(order, i -> rows[order[i]]);
    return order;
  }
}
