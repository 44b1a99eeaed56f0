package io.batchmill.sparse;

import io.batchmill.PublicApi;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Set;
import java.util.function.DoubleBinaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A sparse matrix with COO, CSR and CSC views and optional values.
 *
 * <p>Entries are sorted by row, then column; duplicates stay, in input order, until {@link
 * #coalesce()}. Building takes linear time and memory in the number of entries, whatever the size.
 *
 * <pre>{@code
 * SparseStorage graph = SparseStorage.fromCoo(sources, targets, nodes, nodes);
 * int[] rowptr = graph.rowptr();
 * int[] neighbours = Arrays.copyOfRange(graph.columns(), rowptr[7], rowptr[8]);
 * }</pre>
 *
 * <p>Arguments are copied, but accessors return the storage's own arrays: do not change them. Only
 * the cache is mutable, so call {@link #fillCache()} before sharing a storage between threads.
 */
@PublicApi
public final class SparseStorage {
  /** An order of the entries. COO and CSR are both by row, then column; CSC is the reverse. */
  public enum Layout {
    COO,
    CSR,
    CSC
  }

  /** The arrays that are computed on first use and then kept. */
  public enum Cached {
    ROWPTR,
    COLPTR,
    CSR_TO_CSC,
    CSC_TO_CSR
  }

  private final SparseIndex index;
  private final float @Nullable [] values;

  private SparseStorage(SparseIndex index, float @Nullable [] values) {
    this.index = index;
    this.values = values;
  }

  /** The smallest matrix that holds these entries, without values. */
  public static SparseStorage fromCoo(int[] rows, int[] columns) {
    return fromCoo(rows, columns, extent(rows), extent(columns));
  }

  /** The smallest matrix that holds these entries. */
  public static SparseStorage fromCoo(int[] rows, int[] columns, float[] values) {
    return fromCoo(rows, columns, values, extent(rows), extent(columns));
  }

  /**
   * A matrix of the given size, without values, from entries in any order.
   *
   * @throws IllegalArgumentException if the arrays differ in length or an entry lies outside
   */
  public static SparseStorage fromCoo(int[] rows, int[] columns, int rowCount, int columnCount) {
    return new SparseStorage(SparseIndex.sort(rows, columns, rowCount, columnCount), null);
  }

  /** As {@link #fromCoo(int[], int[], int, int)}, with a value for each entry. */
  public static SparseStorage fromCoo(
      int[] rows, int[] columns, float[] values, int rowCount, int columnCount) {
    requireOneEach(values, rows.length);
    SparseIndex index = SparseIndex.sort(rows, columns, rowCount, columnCount);
    return new SparseStorage(index, StableOrder.gather(values, index.sourceOrder));
  }

  public int rowCount() {
    return index.rowCount;
  }

  public int columnCount() {
    return index.columnCount;
  }

  public int entryCount() {
    return index.rows.length;
  }

  /** Each entry's row, ascending. */
  public int[] rows() {
    return index.rows;
  }

  /** Each entry's column, ascending within a row. */
  public int[] columns() {
    return index.columns;
  }

  /** Each entry's index in the input; for coalesced duplicates, the first one's. */
  public int[] sourceOrder() {
    return index.sourceOrder;
  }

  /** Row {@code r} owns the entries from {@code rowptr[r]} to {@code rowptr[r + 1]}. */
  public int[] rowptr() {
    return index.derived(Cached.ROWPTR);
  }

  /** Column {@code c} owns the CSC positions from {@code colptr[c]} to {@code colptr[c + 1]}. */
  public int[] colptr() {
    return index.derived(Cached.COLPTR);
  }

  /** Reorders CSR data to CSC: {@code csc[i] = csr[csrToCsc[i]]}. */
  public int[] csrToCsc() {
    return index.derived(Cached.CSR_TO_CSC);
  }

  /** Reorders CSC data to CSR: {@code csr[i] = csc[cscToCsr[i]]}. */
  public int[] cscToCsr() {
    return index.derived(Cached.CSC_TO_CSR);
  }

  public boolean hasValues() {
    return values != null;
  }

  /**
   * The values in the given order.
   *
   * @throws IllegalStateException if there are none
   */
  public float[] values(Layout layout) {
    if (values == null) {
      throw new IllegalStateException("this storage has no values");
    }
    return layout == Layout.CSC ? StableOrder.gather(values, csrToCsc()) : values;
  }

  /** A storage with other values, given in that order. It shares this one's index and cache. */
  public SparseStorage withValues(float[] replacement, Layout layout) {
    requireOneEach(replacement, entryCount());
    return new SparseStorage(
        index,
        layout == Layout.CSC ? StableOrder.gather(replacement, cscToCsr()) : replacement.clone());
  }

  /** As {@link #withValues}, with the function's result for a copy of the values in that order. */
  public SparseStorage mapValues(UnaryOperator<float[]> function, Layout layout) {
    return withValues(function.apply(values(layout).clone()), layout);
  }

  /** A storage without values that shares this one's index and cache. */
  public SparseStorage withoutValues() {
    return new SparseStorage(index, null);
  }

  /** Computes every cached array, and returns this storage. */
  public SparseStorage fillCache() {
    EnumSet.allOf(Cached.class).forEach(index::derived);
    return this;
  }

  /** The arrays that are cached now. */
  public Set<Cached> cached() {
    Set<Cached> parts = EnumSet.noneOf(Cached.class);
    parts.addAll(index.cache.keySet());
    return parts;
  }

  /** Drops every cached array, and returns this storage. */
  public SparseStorage clearCache() {
    index.cache.clear();
    return this;
  }

  /** An equal storage, cache included, that shares no array with this one. */
  public SparseStorage copy() {
    return new SparseStorage(index.copy(), values == null ? null : values.clone());
  }

  /**
   * The same entries in a matrix of another size.
   *
   * @throws IllegalArgumentException if an entry would lie outside it
   */
  public SparseStorage resize(int rowCount, int columnCount) {
    SparseIndex.requireInside(rows(), columns(), rowCount, columnCount);
    return new SparseStorage(
        new SparseIndex(rows(), columns(), sourceOrder(), rowCount, columnCount), values);
  }

  /** Whether no two entries share both row and column. */
  public boolean isCoalesced() {
    return IntStream.range(0, entryCount()).noneMatch(index::repeatsPrevious);
  }

  /** Merges duplicates into one entry each, adding their values. */
  public SparseStorage coalesce() {
    return coalesce(Double::sum);
  }

  /** Merges duplicates into one entry each, folding their values in input order. */
  public SparseStorage coalesce(DoubleBinaryOperator merge) {
    int[] firsts =
        IntStream.range(0, entryCount()).filter(i -> !index.repeatsPrevious(i)).toArray();
    if (firsts.length == entryCount()) {
      return this;
    }
    if (values == null) {
      return new SparseStorage(index.select(firsts), null);
    }
    float[] merged = new float[firsts.length];
    for (int group = 0; group < firsts.length; group++) {
      int end = group + 1 < firsts.length ? firsts[group + 1] : entryCount();
      double folded = values[firsts[group]];
      for (int i = firsts[group] + 1; i < end; i++) {
        folded = merge.applyAsDouble(folded, values[i]);
      }
      merged[group] = (float) folded;
    }
    return new SparseStorage(index.select(firsts), merged);
  }

  private static int extent(int[] coordinates) {
    int largest = Arrays.stream(coordinates).reduce(-1, Math::max);
    return largest == Integer.MAX_VALUE ? largest : largest + 1;
  }

  private static void requireOneEach(float[] values, int entries) {
    if (values.length != entries) {
      throw new IllegalArgumentException(
          values.length + " values were given for " + entries + " entries");
    }
  }
}
