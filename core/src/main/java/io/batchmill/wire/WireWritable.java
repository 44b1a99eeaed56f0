package io.batchmill.wire;

import java.io.Serializable;

/** Something that travels between operators or rests in state as bytes. */
public interface WireWritable {
  void write(WireWriter out);

  /** The inverse of {@link #write}. */
  @FunctionalInterface
  interface Reader<T> extends Serializable {
    T read(WireReader in);
  }
}
