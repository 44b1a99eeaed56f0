package io.batchmill.batch;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The layout of graph batches under {@code edge-layout: csc}. In place of {@code edge_index}, they
 * have its first row and the run lengths of its second.
 */
public final class CscLayout {
  /** The batch format, which differs so that a reader without this layout refuses the batch. */
  public static final String FORMAT = "1-csc";

  private static final String ROWS = "edge_row";
  private static final String COUNTS = "edge_count";

  private CscLayout() {}

  /** Adds edges to a batch. The rows keep the type that the whole {@code edge_index} has. */
  public static void put(
      EdgeIndexTensor edges, Map<String, String> metadata, Map<String, WritableTensor> tensors) {
    List<int[]> counts = edges.starts().stream().map(CscLayout::lengths).toList();
    metadata.put("format", FORMAT);
    tensors.put(ROWS, edges.rows());
    tensors.put(
        COUNTS,
        ConcatenatedIntTensor.of(counts, counts.stream().mapToInt(part -> part.length).sum()));
  }

  private static int[] lengths(int[] starts) {
    int[] lengths = new int[starts.length - 1];
    for (int column = 0; column < lengths.length; column++) {
      lengths[column] = starts[column + 1] - starts[column];
    }
    return lengths;
  }

  /**
   * Returns a batch as it is in the default layout. Throws IllegalArgumentException if its counts
   * do not fit its edges.
   */
  public static Safetensors expand(Safetensors batch) {
    if (!FORMAT.equals(batch.metadata().get("format"))) {
      return batch;
    }
    long[] rows = batch.tensor(ROWS).longs();
    long[] counts = batch.tensor(COUNTS).longs();
    if (Arrays.stream(counts).anyMatch(count -> count < 0 || count > rows.length)
        || Arrays.stream(counts).sum() != rows.length) {
      throw new IllegalArgumentException(COUNTS + " does not add up to the length of " + ROWS);
    }
    long[] index = Arrays.copyOf(rows, 2 * rows.length);
    for (int column = 0, at = rows.length; column < counts.length; column++) {
      Arrays.fill(index, at, at + (int) counts[column], column);
      at += (int) counts[column];
    }
    Safetensors expanded =
        new Safetensors(new TreeMap<>(batch.metadata()), new TreeMap<>(batch.tensors()));
    expanded.metadata().put("format", "1");
    expanded.tensors().keySet().removeAll(List.of(ROWS, COUNTS));
    expanded.tensors().put("edge_index", Tensor.of(index, 2, rows.length));
    return expanded;
  }
}
