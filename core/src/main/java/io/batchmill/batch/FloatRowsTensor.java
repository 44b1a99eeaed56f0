package io.batchmill.batch;

import io.batchmill.columnar.FloatLists;
import io.batchmill.input.FeedLimit;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * A matrix whose rows are taken from lists of floats, and are zeros elsewhere. They are copied only
 * once, straight into the safetensors document.
 */
public final class FloatRowsTensor implements WritableTensor {
  private final int width;
  private final List<Part> parts = new ArrayList<>();
  private int rows;

  /**
   * @param sources for each row, the index of its list, or -1
   */
  private record Part(FloatLists lists, int[] sources) {}

  public FloatRowsTensor(int width) {
    this.width = width;
  }

  /** Appends a row for each index into the lists. It is zeros for -1 and for an empty list. */
  public FloatRowsTensor append(FloatLists lists, int[] sources) {
    parts.add(new Part(lists, sources));
    rows += sources.length;
    FeedLimit.BATCH_FEATURES.check((long) rows * width);
    return this;
  }

  @Override
  public Tensor.Type type() {
    return Tensor.Type.F32;
  }

  @Override
  public int[] shape() {
    return new int[] {rows, width};
  }

  @Override
  public void writeTo(ByteBuffer out) {
    FloatBuffer floats = out.asFloatBuffer();
    int row = 0;
    for (Part part : parts) {
      for (int source : part.sources) {
        if (source >= 0 && part.lists.length(source) > 0) {
          floats.put(row * width, part.lists.values(), part.lists.starts()[source], width);
        }
        row++;
      }
    }
  }
}
