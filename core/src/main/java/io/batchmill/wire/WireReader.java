package io.batchmill.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.batchmill.PublicApi;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Reads what a {@link WireWriter} wrote, in the same order. */
@PublicApi(only = {"new", "ofStored"})
public final class WireReader {
  private final ByteBuffer buffer;
  private int version = Integer.MAX_VALUE;

  public WireReader(byte[] bytes) {
    buffer = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** Opens bytes that start with their version. {@link StoredFormat#open} also checks it. */
  public static WireReader ofStored(byte[] bytes) {
    WireReader in = new WireReader(bytes);
    in.version = in.getInt();
    return in;
  }

  /**
   * The version of the stored structure. For a message between operators, which always has the
   * current layout, it is higher than any stored version.
   */
  public int version() {
    return version;
  }

  public int getInt() {
    return buffer.getInt();
  }

  public long getLong() {
    return buffer.getLong();
  }

  public boolean getFlag() {
    return buffer.get() != 0;
  }

  public byte[] getBytes() {
    byte[] bytes = new byte[getInt()];
    buffer.get(bytes);
    return bytes;
  }

  /** Reads the bytes of a nested value, and decodes them each time the supplier is called. */
  public <T> Supplier<T> getLazily(WireWritable.Reader<T> reader) {
    byte[] bytes = getBytes();
    int outerVersion = version;
    return () -> {
      WireReader in = new WireReader(bytes);
      in.version = outerVersion;
      return reader.read(in);
    };
  }

  public String getText() {
    return new String(getBytes(), UTF_8);
  }

  public <T> List<T> getAll(WireWritable.Reader<T> reader) {
    int size = getInt();
    List<T> items = new ArrayList<>(size);
    for (int i = 0; i < size; i++) {
      items.add(reader.read(this));
    }
    return items;
  }

  /** The inverse of writing a map's entries with {@link WireWriter#putAll}. */
  public <K, V> Map<K, V> getMap(WireWritable.Reader<K> key, WireWritable.Reader<V> value) {
    Map<K, V> map = new LinkedHashMap<>();
    for (int left = getInt(); left > 0; left--) {
      map.put(key.read(this), value.read(this));
    }
    return map;
  }
}
