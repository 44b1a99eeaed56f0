package io.batchmill.cli.audit;

import io.batchmill.batch.Safetensors;
import io.batchmill.batch.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Does to a graph batch what a faulty sampler would. */
final class BatchDamage {
  private BatchDamage() {}

  /** Leaves the edge's weight, which the audit does not read. */
  static void removeLastEdge(Safetensors batch) {
    long[] index = batch.tensor("edge_index").longs();
    int left = index.length / 2 - 1;
    long[] kept =
        IntStream.range(0, index.length)
            .filter(i -> i % (left + 1) < left)
            .mapToLong(i -> index[i])
            .toArray();
    batch.tensors().put("edge_index", Tensor.of(kept, 2, left));
    for (String name : List.of("edge_type", "e_id", "edge_time")) {
      batch
          .tensors()
          .computeIfPresent(
              name, (unused, tensor) -> Tensor.of(Arrays.copyOf(tensor.longs(), left), left));
    }
    batch
        .tensors()
        .computeIfPresent(
            "edge_attr", (unused, rows) -> Tensor.of(rows.floats(), left, rows.shape()[1]));
  }

  static void raiseLast(Safetensors batch, String name) {
    Tensor tensor = batch.tensor(name);
    if (tensor.type().isInteger()) {
      long[] values = tensor.longs();
      values[values.length - 1] += 1000;
      batch.tensors().put(name, Tensor.of(values, tensor.shape()));
    } else {
      float[] values = tensor.floats();
      values[values.length - 1] += 1000;
      batch.tensors().put(name, Tensor.of(values, tensor.shape()));
    }
  }

  static void flipFirstBit(Safetensors batch, String name) {
    long[] values = batch.tensor(name).longs();
    values[0] ^= 1;
    batch.tensors().put(name, Tensor.of(values, values.length));
  }
}
