package io.batchmill.batch;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.batchmill.PublicApi;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;

/** A safetensors document: text metadata and named tensors. */
@PublicApi
public record Safetensors(Map<String, String> metadata, Map<String, Tensor> tensors) {
  private static final ObjectMapper JSON = new ObjectMapper();
  static final String METADATA = "__metadata__";

  public Tensor tensor(String name) {
    return requireNonNull(tensors.get(name), () -> "the batch has no tensor '" + name + "'");
  }

  public String metadata(String key) {
    return requireNonNull(metadata.get(key), () -> "the batch has no metadata '" + key + "'");
  }

  /** The same content always gives the same bytes. */
  public byte[] toBytes() {
    return SafetensorsWriter.write(metadata, tensors);
  }

  /**
   * Reads a document without copying its tensors; throws IllegalArgumentException if it is none.
   */
  public static Safetensors parse(byte[] bytes) {
    ByteBuffer in = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    long headerSize = bytes.length < Long.BYTES ? -1 : in.getLong();
    if (headerSize < 2 || headerSize > in.remaining()) {
      throw new IllegalArgumentException("not a safetensors document: it has no header");
    }
    Map<String, String> metadata = new TreeMap<>();
    Map<String, Tensor> tensors = new TreeMap<>();
    try {
      JsonNode header = JSON.readTree(bytes, Long.BYTES, (int) headerSize);
      ByteBuffer body = in.position(Long.BYTES + (int) headerSize).slice();
      for (Map.Entry<String, JsonNode> entry : header.properties()) {
        if (entry.getKey().equals(METADATA)) {
          entry.getValue().forEachEntry((key, value) -> metadata.put(key, value.asText()));
        } else {
          tensors.put(entry.getKey(), tensor(entry.getValue(), body));
        }
      }
    } catch (IOException | IndexOutOfBoundsException | ArithmeticException e) {
      throw new IllegalArgumentException(
          "not a safetensors document: it is damaged or cut short", e);
    }
    return new Safetensors(metadata, tensors);
  }

  private static Tensor tensor(JsonNode entry, ByteBuffer body) {
    int start = count(entry.path("data_offsets").path(0));
    int length = count(entry.path("data_offsets").path(1)) - start;
    Tensor tensor =
        new Tensor(
            type(entry.path("dtype").asText()),
            entry.path("shape").valueStream().mapToInt(Safetensors::count).toArray(),
            body.slice(start, length).order(ByteOrder.LITTLE_ENDIAN));
    if ((long) tensor.size() * tensor.type().bytes != length) {
      throw new IllegalArgumentException("a tensor's shape does not match its bytes");
    }
    return tensor;
  }

  private static int count(JsonNode number) {
    if (!number.isInt() || number.intValue() < 0) {
      throw new IllegalArgumentException("a tensor's shape or offsets are out of range");
    }
    return number.intValue();
  }

  private static Tensor.Type type(String name) {
    return Arrays.stream(Tensor.Type.values())
        .filter(type -> type.name().equals(name))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "a tensor's dtype is none of " + Arrays.toString(Tensor.Type.values())));
  }
}
