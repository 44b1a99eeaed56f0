package io.batchmill.wire;

import java.io.Serializable;

/** A value that can write itself as bytes, to be sent between operators or kept in state. */
public interface WireWritable {
  void write(WireWriter out);

  /** The inverse of {@link #write}. */
  @FunctionalInterface
  interface Reader<T> extends Serializable {
    T read(WireReader in);
  }
}
