package io.batchmill.formats.parquet;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import io.batchmill.formats.typed.Floats;
import io.batchmill.formats.typed.TypedValues;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;
import org.jspecify.annotations.Nullable;

/**
 * Turns a column's stored values into {@link TypedValues}, by its logical type or, in older files,
 * its converted type. A timestamp without a zone is in UTC, as a date in text is.
 */
final class LogicalValues {
  private static final long JULIAN_DAY_OF_1970 = 2_440_588;

  private LogicalValues() {}

  static Function<ColumnReader, Object> decoder(SchemaElement column) {
    return switch (column.getType()) {
      case BOOLEAN -> ColumnReader::getBoolean;
      case FLOAT -> ColumnReader::getFloat;
      case DOUBLE -> ColumnReader::getDouble;
      case INT32 ->
          isUnsigned(column)
              ? in -> Integer.toUnsignedLong(in.getInteger())
              : ofIntegers(column, ColumnReader::getInteger);
      case INT64 ->
          isUnsigned(column)
              ? in -> unsigned(in.getLong())
              : ofIntegers(column, ColumnReader::getLong);
      case INT96 -> in -> julianTime(in.getBinary().toByteBuffer().order(LITTLE_ENDIAN));
      case BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY ->
          ofBytes(column).compose(in -> in.getBinary().getBytes());
    };
  }

  private static LogicalType logicalType(SchemaElement column) {
    return column.isSetLogicalType() ? column.getLogicalType() : new LogicalType();
  }

  private static boolean isUnsigned(SchemaElement column) {
    LogicalType type = logicalType(column);
    return type.isSetINTEGER()
        ? !type.getINTEGER().isIsSigned()
        : String.valueOf(column.getConverted_type()).startsWith("UINT");
  }

  private static Object unsigned(long bits) {
    return bits >= 0 ? (Object) bits : new BigDecimal(Long.toUnsignedString(bits));
  }

  private static Instant julianTime(ByteBuffer stored) {
    long nanos = stored.getLong();
    return Instant.ofEpochSecond(
        TimeUnit.DAYS.toSeconds(stored.getInt() - JULIAN_DAY_OF_1970), nanos);
  }

  private static Function<ColumnReader, Object> ofIntegers(
      SchemaElement column, ToLongFunction<ColumnReader> stored) {
    LogicalType type = logicalType(column);
    ConvertedType old = column.getConverted_type();
    if (isDecimal(column) && scale(column) != 0) {
      int scale = scale(column);
      return in -> BigDecimal.valueOf(stored.applyAsLong(in), scale);
    } else if (type.isSetDATE() || old == ConvertedType.DATE) {
      return in -> LocalDate.ofEpochDay(stored.applyAsLong(in));
    } else if (type.isSetTIMESTAMP()
        || old == ConvertedType.TIMESTAMP_MILLIS
        || old == ConvertedType.TIMESTAMP_MICROS) {
      TimeUnit unit = unit(type.isSetTIMESTAMP() ? type.getTIMESTAMP().getUnit() : null, old);
      return in -> TypedValues.instant(stored.applyAsLong(in), unit);
    } else if (type.isSetTIME()
        || old == ConvertedType.TIME_MILLIS
        || old == ConvertedType.TIME_MICROS) {
      TimeUnit unit = unit(type.isSetTIME() ? type.getTIME().getUnit() : null, old);
      return in -> TypedValues.timeOfDay(stored.applyAsLong(in), unit);
    }
    return stored::applyAsLong;
  }

  private static TimeUnit unit(
      org.apache.parquet.format.@Nullable TimeUnit unit, @Nullable ConvertedType old) {
    if (unit != null && unit.isSetNANOS()) {
      return TimeUnit.NANOSECONDS;
    }
    boolean micros = unit == null ? String.valueOf(old).endsWith("MICROS") : unit.isSetMICROS();
    return micros ? TimeUnit.MICROSECONDS : TimeUnit.MILLISECONDS;
  }

  private static Function<byte[], Object> ofBytes(SchemaElement column) {
    LogicalType type = logicalType(column);
    if (isDecimal(column)) {
      int scale = scale(column);
      return bytes -> new BigDecimal(new BigInteger(bytes), scale);
    } else if (type.isSetUUID()) {
      return TypedValues::uuid;
    } else if (type.isSetFLOAT16()) {
      return bytes -> Floats.widen(ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN).getShort());
    }
    return bytes -> bytes;
  }

  private static boolean isDecimal(SchemaElement column) {
    return logicalType(column).isSetDECIMAL()
        || column.getConverted_type() == ConvertedType.DECIMAL;
  }

  private static int scale(SchemaElement column) {
    LogicalType type = logicalType(column);
    return TypedValues.checkScale(
        type.isSetDECIMAL() ? type.getDECIMAL().getScale() : column.getScale());
  }
}
