package io.batchmill.cli.audit.output;

import io.batchmill.batch.Tensor;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reduces a row of features to 64 bits, so that the input's features need not stay in memory. */
public final class FeatureDigest {
  /** That of any number of zeros, which a batch shows in place of absent features. */
  public static final long ZEROS = 0;

  private FeatureDigest() {}

  public static long of(float @Nullable [] features) {
    return features == null ? ZEROS : of(features, 0, features.length);
  }

  /** Digests each row of a matrix. */
  public static long[] ofRows(Tensor matrix) {
    float[] values = matrix.floats();
    int width = matrix.shape()[1];
    return IntStream.range(0, matrix.shape()[0])
        .mapToLong(row -> of(values, row * width, width))
        .toArray();
  }

  private static long of(float[] values, int from, int width) {
    long digest = width;
    int anyBits = 0;
    for (int i = from; i < from + width; i++) {
      int bits = Float.floatToIntBits(values[i]);
      anyBits |= bits;
      digest = Long.rotateLeft((digest ^ bits) * 0x9E3779B97F4A7C15L, 29);
    }
    return anyBits == 0 ? ZEROS : digest;
  }
}
