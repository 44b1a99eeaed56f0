package io.batchmill.state;

import org.jspecify.annotations.Nullable;

/** Named byte strings that checkpoints keep. In a job, they are one key's Flink state. */
public interface KeyValueState {
  byte @Nullable [] get(String name);

  void put(String name, byte[] value);

  /** Whether the cell was there. */
  boolean remove(String name);
}
