package io.batchmill.operators.serialization;

import io.batchmill.wire.StoredFormat;
import io.batchmill.wire.WireWritable;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** Keeps the state of a source or sink as bytes that carry their own version. */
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
