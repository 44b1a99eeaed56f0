package io.batchmill.kernel;

import io.batchmill.PublicApi;

/**
 * The data-parallel steps of sampling. Every back end gives the same results, bit for bit.
 *
 * <p>Ragged input is laid out as in CSR: row {@code r} owns the elements from {@code starts[r]} to
 * {@code starts[r + 1]}, and {@code starts[0]} is 0. Arrays may be longer than needed. An instance
 * serves one thread.
 */
@PublicApi
public interface Kernels extends AutoCloseable {
  /** The back end and its device, for logs. */
  String name();

  /** Fills {@code out[0..size)} with the permutation of 0 to size - 1 that the key selects. */
  void shuffle(long key, int size, int[] out);

  /**
   * Fills each row of {@code ranks} with distinct numbers below {@code degrees[row]}, a uniform
   * subset that depends on the row's key, degree and length alone. A row as long as its degree gets
   * 0, 1, 2, ... in order; none may be longer.
   */
  void draw(long[] keys, int[] degrees, int[] starts, int rows, int[] ranks);

  /**
   * Sets {@code keep[i]} to 0 where {@code values[i]} is hidden from its row, and to 1 elsewhere.
   * The values hidden from row {@code r} are {@code hidden[hiddenFrom[r]..hiddenTo[r])}, ascending.
   */
  void exclude(
      long[] values,
      int[] starts,
      int rows,
      long[] hidden,
      int[] hiddenFrom,
      int[] hiddenTo,
      byte[] keep);

  /**
   * Lays ragged rows out as a [rows, width] matrix, or [width, rows] if {@code timeMajor}. Column
   * {@code c} of a row holds its token {@code c + shift}, or {@code fill} where it has none.
   */
  void pad(
      int[] tokens,
      int[] starts,
      int rows,
      int width,
      int shift,
      int fill,
      boolean timeMajor,
      int[] out);

  /** How many elements are worth gathering for one call; 0 where a call has no cost of its own. */
  default int elementsPerLaunch() {
    return 0;
  }

  @Override
  default void close() {}
}
