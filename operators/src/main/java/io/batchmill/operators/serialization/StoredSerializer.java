package io.batchmill.operators.serialization;

import io.batchmill.wire.StoredFormat;
import io.batchmill.wire.WireWritable;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/**
 * Serializes the state of a source or sink in a {@link StoredFormat}. The bytes carry their own
 * version, so the version that Flink records stays 1.
 */
public record StoredSerializer<T extends WireWritable>(
    StoredFormat format, WireWritable.Reader<T> reader) implements SimpleVersionedSerializer<T> {
  @Override
  public int getVersion() {
    return 1;
  }

  @Override
  public byte[] serialize(T state) {
    return format.write(state);
  }

  @Override
  public T deserialize(int version, byte[] stored) {
    return reader.read(format.open(stored));
  }
}
