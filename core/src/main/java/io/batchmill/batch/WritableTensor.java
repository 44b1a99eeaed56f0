package io.batchmill.batch;

import java.nio.ByteBuffer;

/** What becomes a tensor of a document, wherever its elements lie until then. */
public interface WritableTensor {
  Tensor.Type type();

  int[] shape();

  /** Fills a little-endian buffer of just their size, from index 0 on. */
  void writeTo(ByteBuffer out);
}
