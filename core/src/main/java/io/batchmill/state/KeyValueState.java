package io.batchmill.state;

import org.jspecify.annotations.Nullable;

/** A map from names to bytes that checkpoints keep. In a job, it is the Flink state of one key. */
public interface KeyValueState {
  byte @Nullable [] get(String name);

  void put(String name, byte[] value);

  /** Returns whether the entry existed. */
  boolean remove(String name);
}
