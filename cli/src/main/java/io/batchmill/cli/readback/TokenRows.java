package io.batchmill.cli.readback;

import io.batchmill.batch.Safetensors;
import java.util.stream.IntStream;

/** Finds the tokens of each row of a text batch, in either layout. */
public record TokenRows(int rows, int width, boolean timeMajor, long[] mask) {
  public static TokenRows of(Safetensors batch, boolean timeMajor) {
    int[] shape = batch.tensor("input_ids").shape();
    long[] mask = batch.tensor("attention_mask").longs();
    return new TokenRows(shape[timeMajor ? 1 : 0], shape[timeMajor ? 0 : 1], timeMajor, mask);
  }

  /** The index of a row's column in the flattened tensors. */
  public int cell(int row, int column) {
    return timeMajor ? column * rows + row : row * width + column;
  }

  /** The cells of a row that are not padding. */
  public IntStream tokenCells(int row) {
    return IntStream.range(0, width).map(column -> cell(row, column)).filter(i -> mask[i] != 0);
  }
}
