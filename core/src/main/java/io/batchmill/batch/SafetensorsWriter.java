package io.batchmill.batch;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Lays out {@link Safetensors} documents. */
public final class SafetensorsWriter {
  private SafetensorsWriter() {}

  /** The same content always gives the same bytes. Wide types come first, so all are aligned. */
  public static byte[] write(
      Map<String, String> metadata, Map<String, ? extends WritableTensor> tensors) {
    List<Map.Entry<String, WritableTensor>> ordered =
        new ArrayList<>(new TreeMap<String, WritableTensor>(tensors).entrySet());
    ordered.sort(Comparator.comparingInt(named -> -named.getValue().type().bytes));
    ObjectNode header = JsonNodeFactory.instance.objectNode();
    new TreeMap<>(metadata).forEach(header.putObject(Safetensors.METADATA)::put);
    int end = 0;
    for (Map.Entry<String, WritableTensor> named : ordered) {
      WritableTensor tensor = named.getValue();
      ObjectNode entry = header.putObject(named.getKey()).put("dtype", tensor.type().name());
      Arrays.stream(tensor.shape()).forEach(entry.putArray("shape")::add);
      int start = end;
      end = Math.addExact(start, byteCount(tensor));
      entry.putArray("data_offsets").add(start).add(end);
    }
    byte[] text = header.toString().getBytes(UTF_8);
    int padded = (text.length + 7) & -8;
    ByteBuffer out = ByteBuffer.allocate(Math.addExact(Long.BYTES + padded, end));
    out.order(ByteOrder.LITTLE_ENDIAN).putLong(padded).put(text);
    out.put(" ".repeat(padded - text.length).getBytes(UTF_8));
    int at = out.position();
    for (Map.Entry<String, WritableTensor> named : ordered) {
      int length = byteCount(named.getValue());
      named.getValue().writeTo(out.slice(at, length).order(ByteOrder.LITTLE_ENDIAN));
      at += length;
    }
    return out.array();
  }

  private static int byteCount(WritableTensor tensor) {
    return Math.multiplyExact(Tensor.size(tensor.shape()), tensor.type().bytes);
  }
}
