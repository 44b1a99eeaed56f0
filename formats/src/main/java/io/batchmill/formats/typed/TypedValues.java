package io.batchmill.formats.typed;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.batchmill.formats.file.Utf8;
import io.batchmill.formats.parser.ListLimit;
import io.batchmill.input.Rejection;
import io.batchmill.input.TimestampUnit;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Base64;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Creates and spells the values of typed formats. A value is a {@code Long}, {@code Float}, {@code
 * Double}, {@code Boolean}, {@code BigDecimal}, {@code Instant}, {@code LocalDate}, {@code
 * LocalTime} or {@code UUID}; a {@code byte[]} for text and binary data alike; or a {@code List} or
 * a {@code Map} of values.
 */
public final class TypedValues {
  /** The largest scale of a decimal, as in PostgreSQL. Its text is that long. */
  private static final int MAX_SCALE = 16_383;

  /** How deep lists, maps and records may be nested. */
  public static final int MAX_DEPTH = 100;

  private static final JsonFactory JSON = new JsonFactory();
  private static final Instant FIRST = Instant.parse("0001-01-01T00:00:00Z");
  private static final Instant END = Instant.ofEpochMilli(TimestampUnit.LAST + 1);

  private TypedValues() {}

  public static Instant instant(long sinceEpoch, TimeUnit unit) {
    long perSecond = unit.convert(1, TimeUnit.SECONDS);
    return Instant.ofEpochSecond(
        Math.floorDiv(sinceEpoch, perSecond), unit.toNanos(Math.floorMod(sinceEpoch, perSecond)));
  }

  /** PostgreSQL also has the time 24:00, which Java lacks, so this wraps around. */
  public static LocalTime timeOfDay(long sinceMidnight, TimeUnit unit) {
    return LocalTime.MIDNIGHT.plusNanos(unit.toNanos(sinceMidnight));
  }

  public static UUID uuid(byte[] bigEndian) {
    ByteBuffer bytes = ByteBuffer.wrap(bigEndian);
    return new UUID(bytes.getLong(), bytes.getLong());
  }

  /** Returns a decimal's scale, or throws an {@code IllegalArgumentException}. */
  public static int checkScale(long scale) {
    if (scale < -MAX_SCALE || scale > MAX_SCALE) {
      throw new IllegalArgumentException("a decimal has the scale " + scale);
    }
    return (int) scale;
  }

  /** Adds to a list, which stops growing just past the limit at which it is rejected. */
  public static void add(List<@Nullable Object> list, @Nullable Object element) {
    if (list.size() <= ListLimit.MAX_VALUES) {
      list.add(element);
    }
  }

  static void checkListSizes(String name, @Nullable Object value) throws Rejection {
    if (value instanceof Map<?, ?> map) {
      checkListSizes(name, map.values());
    } else if (value instanceof Collection<?> elements) {
      ListLimit.check(name, elements.size());
      for (Object element : elements) {
        checkListSizes(name, element);
      }
    }
  }

  /** Returns a value's text, whether or not it is valid as a field. */
  public static String spell(@Nullable Object value) {
    if (value instanceof byte[] bytes) {
      return new String(bytes, UTF_8);
    } else if (value instanceof BigDecimal decimal) {
      return decimal.toPlainString();
    } else if (value instanceof Double || value instanceof Float) {
      // pandas turns a column of ids into floats as soon as one is missing.
      double number = ((Number) value).doubleValue();
      if (number == Math.rint(number) && Math.abs(number) < 0x1p63) {
        return Long.toString((long) number);
      }
    }
    return String.valueOf(value);
  }

  /** Returns the text of a field's value, which must be a single one. */
  static String text(String field, Object value) throws Rejection {
    if (value instanceof List || value instanceof Map) {
      throw new Rejection(
          "'%s' must be a single value, not a list or a record; give a dotted path in input.fields"
              .formatted(field));
    } else if (value instanceof byte[] bytes) {
      checkText(field, bytes);
    }
    return spell(value);
  }

  static void checkText(String field, byte[] bytes) throws Rejection {
    if (bytes.length > Utf8.MAX_RECORD_BYTES) {
      throw new Rejection(
          "'%s' is over the limit of %d MiB".formatted(field, Utf8.MAX_RECORD_BYTES >> 20));
    } else if (!Utf8.isValid(bytes)) {
      throw new Rejection("'" + field + "' is binary data, and not text in UTF-8");
    }
  }

  /** Returns the milliseconds of a timestamp or a date in the years 1 to 9999, or else nothing. */
  static OptionalLong epochMillis(@Nullable Object value) {
    if (value instanceof LocalDate date) {
      return epochMillis(date.atStartOfDay().toInstant(ZoneOffset.UTC));
    }
    return value instanceof Instant time && !time.isBefore(FIRST) && time.isBefore(END)
        ? OptionalLong.of(time.toEpochMilli())
        : OptionalLong.empty();
  }

  /** Follows a dotted path into maps. As in JSON, a dot may also be part of a key. */
  static @Nullable Object at(@Nullable Object value, String path) {
    if (!(value instanceof Map<?, ?> map)) {
      return null;
    }
    Object found = get(map, path);
    for (int dot = path.indexOf('.'); found == null && dot >= 0; dot = path.indexOf('.', dot + 1)) {
      found = at(get(map, path.substring(0, dot)), path.substring(dot + 1));
    }
    return found;
  }

  private static @Nullable Object get(Map<?, ?> map, String key) {
    if (!map.containsKey(key)) {
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        if (key.equalsIgnoreCase((String) entry.getKey())) {
          return entry.getValue();
        }
      }
    }
    return map.get(key);
  }

  /** Returns compact JSON in UTF-8. Binary data becomes a string in base64. */
  public static byte[] json(@Nullable Object value) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (JsonGenerator out = JSON.createGenerator(bytes)) {
      write(value, out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  private static void write(@Nullable Object value, JsonGenerator out) throws IOException {
    if (value instanceof Map<?, ?> map) {
      out.writeStartObject();
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        out.writeFieldName((String) entry.getKey());
        write(entry.getValue(), out);
      }
      out.writeEndObject();
    } else if (value instanceof List<?> list) {
      out.writeStartArray();
      for (Object element : list) {
        write(element, out);
      }
      out.writeEndArray();
    } else if (value instanceof byte[] bytes) {
      byte[] text = Utf8.isValid(bytes) ? bytes : Base64.getEncoder().encode(bytes);
      out.writeUTF8String(text, 0, text.length);
    } else if (value instanceof BigDecimal decimal) {
      out.writeNumber(decimal.toPlainString());
    } else if (value == null || value instanceof Number || value instanceof Boolean) {
      out.writeObject(value);
    } else {
      out.writeString(value.toString());
    }
  }
}
