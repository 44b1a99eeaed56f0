package io.batchmill.state;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Keeps key-value state in a map on the heap, for running the core without Flink. */
public record HeapKeyValueState(Map<String, byte[]> values) implements KeyValueState {
  public HeapKeyValueState() {
    this(new HashMap<>());
  }

  @Override
  public byte @Nullable [] get(String name) {
    return values.get(name);
  }

  @Override
  public void put(String name, byte[] value) {
    values.put(name, value);
  }

  @Override
  public boolean remove(String name) {
    return values.remove(name) != null;
  }
}
