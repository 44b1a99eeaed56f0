package io.batchmill.batch;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Lays out {@link Safetensors} documents. */
public final class SafetensorsWriter {
  private static final JsonFactory JSON = new JsonFactory();

  private SafetensorsWriter() {}

  /** The same content always gives the same bytes. Wide types come first, so all are aligned. */
  public static byte[] write(
      Map<String, String> metadata, Map<String, ? extends WritableTensor> tensors) {
    List<Map.Entry<String, WritableTensor>> ordered =
        new ArrayList<>(new TreeMap<String, WritableTensor>(tensors).entrySet());
    ordered.sort(Comparator.comparingInt(named -> -named.getValue().type().bytes));
    int end = 0;
    for (Map.Entry<String, WritableTensor> named : ordered) {
      end = Math.addExact(end, byteCount(named.getValue()));
    }
    byte[] text = header(metadata, ordered).getBytes(UTF_8);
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

  private static String header(
      Map<String, String> metadata, List<Map.Entry<String, WritableTensor>> tensors) {
    StringWriter text = new StringWriter(1024);
    try (JsonGenerator json = JSON.createGenerator(text)) {
      json.writeStartObject();
      json.writeObjectFieldStart(Safetensors.METADATA);
      for (Map.Entry<String, String> entry : new TreeMap<>(metadata).entrySet()) {
        json.writeStringField(entry.getKey(), entry.getValue());
      }
      json.writeEndObject();
      int start = 0;
      for (Map.Entry<String, WritableTensor> named : tensors) {
        WritableTensor tensor = named.getValue();
        int end = start + byteCount(tensor);
        json.writeObjectFieldStart(named.getKey());
        json.writeStringField("dtype", tensor.type().name());
        json.writeFieldName("shape");
        json.writeArray(tensor.shape(), 0, tensor.shape().length);
        json.writeFieldName("data_offsets");
        json.writeArray(new int[] {start, end}, 0, 2);
        json.writeEndObject();
        start = end;
      }
      json.writeEndObject();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }

  private static int byteCount(WritableTensor tensor) {
    return Math.multiplyExact(Tensor.size(tensor.shape()), tensor.type().bytes);
  }
}
