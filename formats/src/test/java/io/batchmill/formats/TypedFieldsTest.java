package io.batchmill.formats;

import static io.batchmill.formats.TestInput.LABELLED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.batchmill.batch.Safetensors;
import io.batchmill.batch.Tensor;
import io.batchmill.formats.file.ReadingRules;
import io.batchmill.formats.parser.FieldMap;
import io.batchmill.formats.parser.FileRecords;
import io.batchmill.formats.parser.RecordParser;
import io.batchmill.formats.typed.ColumnBinding;
import io.batchmill.formats.typed.TypedFields;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import io.batchmill.input.TimestampUnit;
import io.batchmill.options.OptionReader;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks that the typed accessors of a format agree with the defaults, which parse text. */
class TypedFieldsTest {
  private static final double[] SPECIAL = {
    0, -0.0, 1, -1e-60, 0x1p-150, 0x1p63, 1e39, Double.NaN, Double.NEGATIVE_INFINITY
  };

  private interface Accessor {
    @Nullable Object get() throws Rejection;
  }

  /** Hides a format's typed accessors. */
  private record AsText(Fields fields) implements Fields {
    @Override
    public Rejection missing(String field) {
      return fields.missing(field);
    }

    @Override
    public @Nullable String text(String field) throws Rejection {
      return fields.text(field);
    }

    @Override
    public @Nullable List<String> list(String field) throws Rejection {
      return fields.list(field);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "7",
        "0",
        "-0",
        "-0.0",
        "2.0",
        "0.1",
        "1e3",
        "1E-46",
        "1e39",
        "1e0001",
        "1e00001",
        "16777217",
        "1.00000005960464477539062500001",
        "1711375500123999999",
        "9223372036854775807",
        "-9223372036854775808",
        "9223372036854775808",
        "NaN",
        "Infinity",
        "-INF",
        "true",
        "null",
        "\"007\"",
        "\"\"",
        "\"a\"",
        "[1]"
      })
  void jsonValues(String value) throws Rejection {
    RecordParser parser = TestInput.of(LABELLED, "").format().newParser("");
    byte[] record =
        "{\"time\":%1$s,\"features\":[%2$s%1$s]}".formatted(value, "3,".repeat(70)).getBytes(UTF_8);
    List<String> expected = outcomes(new AsText(requireNonNull(parser.parse(record))));
    // The parser keeps integers without their text from the second record on.
    for (int i = 0; i < 2; i++) {
      assertThat(outcomes(requireNonNull(parser.parse(record)))).isEqualTo(expected);
    }
  }

  @ParameterizedTest
  @EnumSource(Tensor.Type.class)
  void tensorElements(Tensor.Type type) throws Rejection {
    int width =
        type == Tensor.Type.BOOL ? 1 : Integer.parseInt(type.name().replaceAll("\\D", "")) / 8;
    ByteBuffer data = ByteBuffer.allocate(8 * 500).order(ByteOrder.LITTLE_ENDIAN);
    Arrays.stream(SPECIAL).forEach(data::putDouble);
    Random random = new Random(1);
    while (data.hasRemaining()) {
      float value = (float) random.nextGaussian();
      switch (random.nextInt(3)) {
        case 0 -> data.putLong(random.nextLong() >> random.nextInt(64));
        case 1 -> data.putDouble(((double) value + Math.nextUp(value)) / 2);
        default -> data.putDouble(random.nextGaussian());
      }
    }
    Tensor tensor = new Tensor(type, new int[] {data.capacity() / width}, data.clear());
    byte[] record = new Safetensors(Map.of(), Map.of("time", tensor, "features", tensor)).toBytes();
    Fields rows =
        requireNonNull(
            TestInput.of(LABELLED, "format: safetensors").format().newParser("").parse(record));
    do {
      assertThat(outcomes(rows)).isEqualTo(outcomes(new AsText(rows)));
    } while (rows.nextRow());
  }

  @Test
  void valuesOfASchema() {
    List<Object> values = new ArrayList<>();
    Arrays.stream(SPECIAL).forEach(value -> values.addAll(List.of(value, (float) value)));
    Random random = new Random(1);
    for (int i = 0; i < 300; i++) {
      float value = (float) random.nextGaussian();
      values.addAll(List.of(value, ((double) value + Math.nextUp(value)) / 2));
      values.add(random.nextLong() >> random.nextInt(64));
      values.add(Instant.ofEpochSecond(random.nextLong() >> (24 + i % 20), random.nextInt()));
      values.add(LocalDate.ofEpochDay(random.nextInt() >> (9 + i % 20)));
    }
    values.addAll(List.of(true, new BigDecimal("7.50"), new byte[0], new byte[] {-1}));
    values.addAll(List.of("007".getBytes(UTF_8), List.of(1L), Map.of()));
    List<ColumnBinding.Column> columns =
        Stream.of("time", "features")
            .map(name -> new ColumnBinding.Column(name, List.of(), false, false))
            .toList();
    FieldMap fields = FieldMap.read(new OptionReader(Map.of()), LABELLED);
    TypedFields row = new TypedFields("", new ColumnBinding(fields, columns, Map.of()));
    for (Object value : values) {
      row.set(0, value);
      row.set(1, List.of(3L, value));
      assertThat(outcomes(row)).isEqualTo(outcomes(new AsText(row)));
    }
  }

  @Test
  void aLabelThatIsReadAsANumberIsDecodedAsOne(@TempDir Path folder) throws Exception {
    Path file = Files.writeString(folder.resolve("a.csv"), "label;id\n1,234;a\n0,5;b\n");
    try (FileRecords records = TestInput.open(LABELLED, "", file, ReadingRules.LATEST)) {
      Fields row = null;
      while (row == null && records.next()) {
        row = records.fields();
      }
      assertThat(requireNonNull(row).real("label", 0)).isEqualTo(1.234f);
      assertThat(row.text("label")).isEqualTo("1,234");
    }
    String event =
        """
        {"schema": {"fields": [{"field": "after", "fields": [{"field": "label",
           "name": "org.apache.kafka.connect.data.Decimal", "parameters": {"scale": "2"}}]}]},
         "payload": {"op": "c", "after": {"label": "BNI="}}}
        """;
    RecordParser parser = TestInput.of(LABELLED, "format: debezium").format().newParser("");
    assertThat(requireNonNull(parser.parse(event.getBytes(UTF_8))).real("label", 0))
        .isEqualTo(12.34f);
    assertThat(parser.takeWarnings()).isEmpty();
  }

  /** Returns each accessor's value or reason. Floats print differently if their bits differ. */
  private static List<String> outcomes(Fields fields) {
    List<Accessor> accessors =
        List.of(
            () -> fields.optionalInteger("time"),
            () -> fields.optionalInteger("id"),
            () -> fields.text("time"),
            () -> fields.integer("time"),
            () -> fields.real("time", 5),
            () -> fields.real("id", 5),
            () -> fields.time(TimestampUnit.D),
            () -> fields.time(TimestampUnit.S),
            () -> fields.time(TimestampUnit.NS),
            () -> Arrays.toString(fields.key("time")),
            () -> Arrays.toString(fields.integers("features")),
            () -> Arrays.toString(fields.reals("features")));
    List<String> outcomes = new ArrayList<>();
    for (Accessor accessor : accessors) {
      try {
        outcomes.add(String.valueOf(accessor.get()));
      } catch (Rejection e) {
        outcomes.add(e.reason());
      }
    }
    return outcomes;
  }
}
