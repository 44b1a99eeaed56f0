package io.batchmill.batch;

import java.nio.ByteBuffer;

/** A tensor that can copy its elements into a safetensors document, however it holds them. */
public interface WritableTensor {
  Tensor.Type type();

  int[] shape();

  /**
   * Writes the elements, from index 0 on, into a little-endian heap buffer of exactly their size.
   */
  void writeTo(ByteBuffer out);
}
