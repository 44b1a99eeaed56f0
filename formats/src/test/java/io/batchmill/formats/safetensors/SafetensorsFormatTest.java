package io.batchmill.formats.safetensors;

import static io.batchmill.formats.TestInput.GRAPH;
import static io.batchmill.formats.TestInput.LABELLED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.batchmill.batch.Safetensors;
import io.batchmill.batch.Tensor;
import io.batchmill.formats.TestInput;
import io.batchmill.formats.parser.RecordParser;
import io.batchmill.input.FieldNames;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SafetensorsFormatTest {
  private static final Tensor TWO = Tensor.of(new int[] {1, 2}, 2);

  private static List<String> read(FieldNames names, String settings, byte[] record) {
    return TestInput.of(names, "format: safetensors, " + settings).topic(List.of(record));
  }

  private static byte[] document(Map<String, Tensor> tensors) {
    return new Safetensors(Map.of("relation", "cites"), tensors).toBytes();
  }

  private static byte[] label(String dtype, String shape, String offsets, String hex) {
    byte[] header =
        "{\"label\":{\"dtype\":\"%s\",\"shape\":%s,\"data_offsets\":%s}}"
            .formatted(dtype, shape, offsets)
            .getBytes(UTF_8);
    byte[] data = HexFormat.of().parseHex(hex);
    return ByteBuffer.allocate(8 + header.length + data.length)
        .order(ByteOrder.LITTLE_ENDIAN)
        .putLong(header.length)
        .put(header)
        .put(data)
        .array();
  }

  @Test
  void columnsBecomeRows(@TempDir Path folder) throws IOException {
    Tensor far = Tensor.of(new long[] {1L << 40, -3}, 2);
    byte[] edges = document(Map.of("src", TWO, "dst", far, "time", Tensor.of(new int[] {9})));
    assertThat(TestInput.file(GRAPH, "", Files.write(folder.resolve("e.safetensors"), edges)))
        .containsExactly(
            "1: src=1 dst=1099511627776 relation=cites time=9",
            "1: src=2 dst=-3 relation=cites time=9");
    Tensor x = Tensor.of(new float[] {0.1f, 2, 3, Float.NaN}, 2, 2);
    assertThat(
            read(
                LABELLED,
                "fields: {label: y, features: [x, y]}",
                document(Map.of("y", TWO, "x", x))))
        .containsExactly("label=1 features=[0.1, 2, 1]", "label=2 features=[3, NaN, 2]");
  }

  @ParameterizedTest
  @CsvSource({
    "U8, ff, 255",
    "BOOL, 01, 1",
    "I8, ff, -1",
    "U16, feff, 65534",
    "U32, ffffffff, 4294967295",
    "U64, ffffffffffffffff, 18446744073709551615",
    "F16, 00be, -1.5",
    "F16, ff7b, 65504",
    "F16, 0100, 5.9604645E-8",
    "F16, 007c, Infinity",
    "BF16, 2040, 2.5",
    "F64, 9a9999999999b93f, 0.1"
  })
  void everyNumpyTypeIsRead(String dtype, String hex, String value) {
    assertThat(read(LABELLED, "", label(dtype, "[1]", "[0," + hex.length() / 2 + "]", hex)))
        .containsExactly("label=" + value);
  }

  @Test
  void integersAreExactOrRejected() throws Rejection {
    RecordParser parser = TestInput.of(LABELLED, "format: safetensors").format().newParser("");
    Fields rows = parser.parse(label("U64", "[2]", "[0,16]", "ffffffffffffff7f0000000000000080"));
    assertThat(rows.integer("label")).isEqualTo(Long.MAX_VALUE);
    rows.nextRow();
    assertThatThrownBy(() -> rows.integer("label")).hasMessageContaining("no 64-bit integer");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          C64 | [1]              | [0,1]          | dtype is none of
          U8  | [2]              | [0,1]          | does not match
          U8  | [2]              | [0,2]          | cut short
          U8  | [-1,-1]          | [0,1]          | out of range
          U8  | [1]              | [0,4294967297] | out of range
          U8  | [65536,65536]    | [0,0]          | damaged
          U8  | [2000000000,0]   | [0,0]          | has shape
          U8  | [1,1,1]          | [0,1]          | has shape
          """)
  void badHeadersAreRejected(String dtype, String shape, String offsets, String reason) {
    assertThat(read(LABELLED, "", label(dtype, shape, offsets, "00")))
        .singleElement()
        .asString()
        .contains("rejected", reason);
  }

  @Test
  void recordsWithoutRowsGiveOneOutcome() {
    Tensor none = Tensor.of(new int[0], 0);
    assertThat(read(GRAPH, "", document(Map.of("src", none, "dst", none))))
        .containsExactly("skipped");
    assertThat(read(GRAPH, "", document(Map.of("src", TWO, "dst", none))))
        .containsExactly("rejected: tensor 'dst' has 0 rows, but another has 2");
    assertThat(read(GRAPH, "", document(Map.of("src", TWO))))
        .singleElement()
        .asString()
        .contains("no 'dst'");
    assertThat(read(GRAPH, "", "{\"src\":1,\"dst\":2}".getBytes(UTF_8)).get(0))
        .contains("not a safetensors document");
  }
}
