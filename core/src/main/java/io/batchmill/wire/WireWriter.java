package io.batchmill.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.batchmill.PublicApi;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;

/**
 * Writes values one after another, little-endian. It keeps large arrays by reference until the
 * bytes are taken, so the caller must not change them.
 */
@PublicApi(only = {"new", "toBytes"})
public final class WireWriter {
  private static final int MAX_COPIED_BYTES = 512;

  /** An array that was not copied, and that goes before the buffer's byte at this position. */
  private record LargeArray(int position, byte[] bytes) {}

  /** Takes the written bytes piece by piece. */
  public interface Sink<E extends Exception> {
    void write(byte[] bytes, int from, int length) throws E;
  }

  private final List<LargeArray> largeArrays = new ArrayList<>();
  private int largeArrayBytes;
  private ByteBuffer buffer = ByteBuffer.allocate(256).order(ByteOrder.LITTLE_ENDIAN);

  public WireWriter putInt(int value) {
    ensureRemaining(Integer.BYTES).putInt(value);
    return this;
  }

  public WireWriter putLong(long value) {
    ensureRemaining(Long.BYTES).putLong(value);
    return this;
  }

  public WireWriter putFlag(boolean value) {
    ensureRemaining(1).put((byte) (value ? 1 : 0));
    return this;
  }

  public WireWriter putBytes(byte[] bytes) {
    putInt(bytes.length);
    if (bytes.length <= MAX_COPIED_BYTES) {
      ensureRemaining(bytes.length).put(bytes);
    } else {
      largeArrays.add(new LargeArray(buffer.position(), bytes));
      largeArrayBytes = Math.addExact(largeArrayBytes, bytes.length);
    }
    return this;
  }

  public WireWriter putText(String text) {
    return putBytes(text.getBytes(UTF_8));
  }

  public <T> WireWriter putAll(Collection<T> items, Consumer<T> putItem) {
    putInt(items.size());
    items.forEach(putItem);
    return this;
  }

  public WireWriter putAll(Collection<? extends WireWritable> items) {
    return putAll(items, item -> item.write(this));
  }

  public WireWriter put(WireWritable value) {
    value.write(this);
    return this;
  }

  public int size() {
    return Math.addExact(buffer.position(), largeArrayBytes);
  }

  public <E extends Exception> void copyTo(Sink<E> sink) throws E {
    int from = 0;
    for (LargeArray array : largeArrays) {
      sink.write(buffer.array(), from, array.position - from);
      sink.write(array.bytes, 0, array.bytes.length);
      from = array.position;
    }
    sink.write(buffer.array(), from, buffer.position() - from);
  }

  public byte[] toBytes() {
    ByteBuffer all = ByteBuffer.allocate(size());
    copyTo(all::put);
    return all.array();
  }

  private ByteBuffer ensureRemaining(long bytes) {
    if (buffer.remaining() < bytes) {
      int needed = Math.toIntExact(buffer.position() + bytes);
      buffer =
          ByteBuffer.allocate(Math.max(needed, 2 * buffer.capacity()))
              .order(ByteOrder.LITTLE_ENDIAN)
              .put(buffer.flip());
    }
    return buffer;
  }
}
