package io.batchmill.formats.avro;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.batchmill.formats.typed.TypedValues;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Builds the decoders that turn the data of one schema into {@link TypedValues}. */
final class ValueDecoders {
  interface Decoder {
    @Nullable Object read(DatumInput in) throws IOException;
  }

  private static final int UUID_BYTES = 16;

  /** The records so far, by name, since a record may contain itself. */
  private final Map<String, Decoder> records = new HashMap<>();

  Decoder of(Schema schema) {
    return switch (schema.getType()) {
      case NULL -> in -> null;
      case BOOLEAN -> in -> in.decoder().readBoolean();
      case INT, LONG -> ofIntegers(schema);
      case FLOAT -> in -> in.decoder().readFloat();
      case DOUBLE -> in -> in.decoder().readDouble();
      case STRING -> DatumInput::bytes;
      case BYTES -> {
        Function<byte[], Object> meaning = ofBytes(schema);
        yield in -> meaning.apply(in.bytes());
      }
      case FIXED -> {
        Function<byte[], Object> meaning = ofBytes(schema);
        yield in -> meaning.apply(in.fixed(schema.getFixedSize()));
      }
      case ENUM -> {
        List<byte[]> symbols =
            schema.getEnumSymbols().stream().map(symbol -> symbol.getBytes(UTF_8)).toList();
        yield in -> symbols.get(in.index(symbols.size()));
      }
      case UNION -> {
        Decoder[] branches = schema.getTypes().stream().map(this::of).toArray(Decoder[]::new);
        yield in -> branches[in.index(branches.length)].read(in);
      }
      case ARRAY -> ofArray(of(schema.getElementType()));
      case MAP -> ofMap(of(schema.getValueType()));
      case RECORD -> ofRecord(schema);
    };
  }

  /** Debezium marks its types with a name of Kafka Connect, and mostly with no logical type. */
  private static String typeName(Schema schema) {
    return requireNonNullElse(
        schema.getProp("logicalType"), requireNonNullElse(schema.getProp("connect.name"), ""));
  }

  private static Decoder ofIntegers(Schema schema) {
    return switch (typeName(schema)) {
      case "date", "io.debezium.time.Date" -> in -> LocalDate.ofEpochDay(in.decoder().readInt());
      case "timestamp-millis", "local-timestamp-millis", "io.debezium.time.Timestamp" ->
          ofTimestamps(TimeUnit.MILLISECONDS);
      case "timestamp-micros", "local-timestamp-micros", "io.debezium.time.MicroTimestamp" ->
          ofTimestamps(TimeUnit.MICROSECONDS);
      case "timestamp-nanos", "local-timestamp-nanos", "io.debezium.time.NanoTimestamp" ->
          ofTimestamps(TimeUnit.NANOSECONDS);
      case "time-millis" ->
          in -> TypedValues.timeOfDay(in.decoder().readLong(), TimeUnit.MILLISECONDS);
      case "time-micros" ->
          in -> TypedValues.timeOfDay(in.decoder().readLong(), TimeUnit.MICROSECONDS);
      default -> in -> in.decoder().readLong();
    };
  }

  private static Decoder ofTimestamps(TimeUnit unit) {
    return in -> TypedValues.instant(in.decoder().readLong(), unit);
  }

  private static Function<byte[], Object> ofBytes(Schema schema) {
    if (schema.getLogicalType() instanceof LogicalTypes.Decimal decimal) {
      int scale = TypedValues.checkScale(decimal.getScale());
      return bytes -> decimal(bytes, scale);
    } else if (typeName(schema).equals("uuid")) {
      return bytes -> bytes.length == UUID_BYTES ? TypedValues.uuid(bytes) : bytes;
    }
    return bytes -> bytes;
  }

  private static BigDecimal decimal(byte[] unscaled, int scale) {
    return new BigDecimal(unscaled.length == 0 ? BigInteger.ZERO : new BigInteger(unscaled), scale);
  }

  private static Decoder ofArray(Decoder element) {
    return in -> {
      List<@Nullable Object> list = new ArrayList<>();
      for (long count = in.blockCount(); count > 0; count = in.blockCount()) {
        for (long i = 0; i < count; i++) {
          TypedValues.add(list, element.read(in));
        }
      }
      return list;
    };
  }

  private static Decoder ofMap(Decoder value) {
    return in -> {
      Map<String, @Nullable Object> map = new LinkedHashMap<>();
      for (long count = in.blockCount(); count > 0; count = in.blockCount()) {
        for (long i = 0; i < count; i++) {
          map.put(new String(in.bytes(), UTF_8), value.read(in));
        }
      }
      return map;
    };
  }

  private Decoder ofRecord(Schema schema) {
    Decoder known = records.get(schema.getFullName());
    if (known != null) {
      return known;
    }
    List<Schema.Field> fields = schema.getFields();
    Decoder[] decoders = new Decoder[fields.size()];
    boolean isDecimal = schema.getFullName().equals("io.debezium.data.VariableScaleDecimal");
    Decoder record =
        in -> {
          in.enterRecord();
          Map<String, @Nullable Object> values = new LinkedHashMap<>();
          for (int i = 0; i < decoders.length; i++) {
            values.put(fields.get(i).name(), decoders[i].read(in));
          }
          in.leaveRecord();
          return isDecimal
                  && values.get("scale") instanceof Long scale
                  && values.get("value") instanceof byte[] unscaled
              ? decimal(unscaled, TypedValues.checkScale(scale))
              : values;
        };
    records.put(schema.getFullName(), record);
    Arrays.setAll(decoders, i -> of(fields.get(i).schema()));
    return record;
  }
}
