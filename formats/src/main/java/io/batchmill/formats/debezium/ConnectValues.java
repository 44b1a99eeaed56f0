package io.batchmill.formats.debezium;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.batchmill.formats.json.JsonText;
import io.batchmill.formats.json.JsonValues;
import io.batchmill.formats.parser.PendingWarnings;
import io.batchmill.input.Rejection;
import io.batchmill.input.TimestampUnit;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Base64;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Decodes the values that Debezium and Kafka Connect encode, by the event's schema if it has one.
 */
final class ConnectValues {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String DECIMAL = "org.apache.kafka.connect.data.Decimal";
  private static final Map<String, TimestampUnit> TIME_UNITS =
      Map.of(
          "io.debezium.time.Date", TimestampUnit.D,
          "org.apache.kafka.connect.data.Date", TimestampUnit.D,
          "io.debezium.time.Timestamp", TimestampUnit.MS,
          "org.apache.kafka.connect.data.Timestamp", TimestampUnit.MS,
          "io.debezium.time.MicroTimestamp", TimestampUnit.US,
          "io.debezium.time.NanoTimestamp", TimestampUnit.NS);

  private static final Pattern BASE64 = Pattern.compile("[A-Za-z\\d+/]{2,200}={0,2}");

  /** Numbers and dates that are also valid base64. */
  private static final Pattern NUMBER =
      Pattern.compile("(?i)[-+]?(\\d+(e\\+?\\d+)?|nan|inf(inity)?)|true|\\d{8}t\\w+");

  private static final String STRING_MODE_ADVICE =
      "set the connector's decimal.handling.mode to string";

  /** The largest scale that PostgreSQL allows. */
  private static final int LARGEST_SCALE = 16_383;

  /** The years 1990 to 2069, in days since 1970. */
  private static final int FIRST_DAY = 7_305;

  private static final int LAST_DAY = 36_524;

  private final boolean timeUnitGiven;
  private final PendingWarnings warnings;
  private final Map<String, JsonNode> columns = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private @Nullable ByteBuffer schema;

  ConnectValues(boolean timeUnitGiven, PendingWarnings warnings) {
    this.timeUnitGiven = timeUnitGiven;
    this.warnings = warnings;
  }

  /** Sets the event's schema, if it has one. Events repeat it, so only a new one is parsed. */
  void useSchema(@Nullable ByteBuffer next) throws Rejection {
    if (Objects.equals(next, schema)) {
      return;
    }
    columns.clear();
    schema = null;
    if (next != null) {
      for (JsonNode part : tree(next).path("fields")) {
        if (part.path("field").asText().equals("after")) {
          part.path("fields").forEach(column -> columns.put(column.path("field").asText(), column));
        }
      }
    }
    schema = next;
  }

  private static JsonNode tree(ByteBuffer bytes) throws Rejection {
    try {
      return JSON.readTree(
          bytes.array(), bytes.arrayOffset() + bytes.position(), bytes.remaining());
    } catch (IOException e) {
      throw JsonText.invalid("the record", e);
    }
  }

  /**
   * Returns a column's decoded value as text.
   *
   * @param number whether the feed takes it as a number, and not as a key
   */
  @Nullable String text(JsonValues row, int slot, String field, String place, boolean number)
      throws Rejection {
    if (row.isNested(slot)) {
      // A NUMERIC without a fixed scale carries its own.
      JsonNode value = tree(row.bytes(slot));
      if (value.path("scale").isInt() && value.path("value").isTextual()) {
        return decimal(field, value.path("value").asText(), value.path("scale").asInt());
      }
    }
    String text = row.text(slot, field);
    if (text == null) {
      return null;
    }
    JsonNode column = columns.getOrDefault(place, MissingNode.getInstance());
    String type = column.path("name").asText();
    if (type.equals(DECIMAL) && row.isString(slot)) {
      if (number) {
        return decimal(field, text, column.path("parameters").path("scale").asInt());
      }
      // A resumed feed has these keys in base64, so decoding them would duplicate its nodes.
      warnings.add(
          "base64-keys",
          "'%s' is a NUMERIC in base64, so its keys look like %s; %s, and start anew"
              .formatted(field, Rejection.quote(text), STRING_MODE_ADVICE));
    } else if (field.equals("time") && !row.isString(slot)) {
      return time(text, TIME_UNITS.get(type), column.isMissingNode());
    } else if (number && row.isString(slot) && column.isMissingNode()) {
      refuseBase64(field, text);
    }
    return text;
  }

  private String time(String text, @Nullable TimestampUnit unit, boolean untyped) throws Rejection {
    if (unit != null) {
      return Instant.ofEpochMilli(unit.parse(text)).toString();
    } else if (untyped && !timeUnitGiven && text.length() <= 5) {
      long number = TimestampUnit.MS.parse(text);
      if (number >= FIRST_DAY && number <= LAST_DAY) {
        throw new Rejection(
            ("'time' is %s, which looks like a DATE in days; set input.time-unit: d, or ms if it"
                    + " is meant as milliseconds")
                .formatted(text));
      }
    }
    return text;
  }

  /** Rejects a decimal in base64, which cannot be decoded without the scale in the schema. */
  static void refuseBase64(String field, String text) throws Rejection {
    if (text.length() % 4 == 0
        && BASE64.matcher(text).matches()
        && !NUMBER.matcher(text).matches()) {
      throw new Rejection(
          "'%s' is %s, which is no number; if it is a NUMERIC in base64, %s"
              .formatted(field, Rejection.quote(text), STRING_MODE_ADVICE));
    }
  }

  private static String decimal(String field, String base64, int scale) throws Rejection {
    try {
      if (BASE64.matcher(base64).matches() && scale >= -LARGEST_SCALE && scale <= LARGEST_SCALE) {
        return new BigDecimal(new BigInteger(Base64.getDecoder().decode(base64)), scale)
            .toPlainString();
      }
    } catch (IllegalArgumentException notBase64) {
      // It is rejected below.
    }
    throw new Rejection(
        "'%s' is %s, which is no NUMERIC in base64; %s"
            .formatted(field, Rejection.quote(base64), STRING_MODE_ADVICE));
  }
}
