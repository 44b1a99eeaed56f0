package io.batchmill.benchmarks;

import io.batchmill.state.KeyValueState;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Keeps state outside the heap, as RocksDB does, so that it does not count in heap measurements.
 */
final class OffHeapKeyValueState implements KeyValueState {
  private final Map<String, ByteBuffer> values = new HashMap<>();

  @Override
  public byte @Nullable [] get(String name) {
    ByteBuffer value = values.get(name);
    if (value == null) {
      return null;
    }
    byte[] bytes = new byte[value.capacity()];
    value.get(0, bytes);
    return bytes;
  }

  @Override
  public void put(String name, byte[] value) {
    values.put(name, ByteBuffer.allocateDirect(value.length).put(value));
  }

  @Override
  public boolean remove(String name) {
    return values.remove(name) != null;
  }
}
