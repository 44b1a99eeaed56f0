package io.batchmill.operators.serialization;

import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import io.batchmill.wire.WireWriter;
import java.io.IOException;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/**
 * Serializes {@link WireWritable} records between subtasks. No operator changes a record after
 * emitting it, so none is copied. State never goes through this class: it is stored as bytes, in a
 * {@code StoredFormat}.
 */
final class WireSerializer<T extends WireWritable> extends TypeSerializer<T> {
  private static final long serialVersionUID = 1L;

  private final Class<T> type;
  private final WireWritable.Reader<T> reader;

  private byte[] incoming = {};

  WireSerializer(Class<T> type, WireWritable.Reader<T> reader) {
    this.type = type;
    this.reader = reader;
  }

  @Override
  public void serialize(T message, DataOutputView target) throws IOException {
    WireWriter out = new WireWriter().put(message);
    target.writeInt(out.size());
    out.copyTo(target::write);
  }

  @Override
  public T deserialize(DataInputView source) throws IOException {
    int length = source.readInt();
    if (incoming.length < length) {
      incoming = new byte[Math.max(length, 2 * incoming.length)];
    }
    source.readFully(incoming, 0, length);
    return reader.read(new WireReader(incoming));
  }

  @Override
  public T deserialize(T reuse, DataInputView source) throws IOException {
    return deserialize(source);
  }

  @Override
  public void copy(DataInputView source, DataOutputView target) throws IOException {
    int length = source.readInt();
    target.writeInt(length);
    target.write(source, length);
  }

  @Override
  public T copy(T message) {
    return message;
  }

  @Override
  public T copy(T message, T reuse) {
    return message;
  }

  @Override
  public @Nullable T createInstance() {
    return null;
  }

  @Override
  public boolean isImmutableType() {
    return true;
  }

  @Override
  public TypeSerializer<T> duplicate() {
    return new WireSerializer<>(type, reader);
  }

  @Override
  public int getLength() {
    return -1;
  }

  @Override
  public TypeSerializerSnapshot<T> snapshotConfiguration() {
    throw new UnsupportedOperationException(
        type.getSimpleName() + " is a message; store the bytes of its toStored() in state");
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof WireSerializer<?> that && type == that.type;
  }

  @Override
  public int hashCode() {
    return type.hashCode();
  }
}
