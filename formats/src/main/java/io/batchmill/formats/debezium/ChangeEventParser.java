package io.batchmill.formats.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.batchmill.formats.file.Utf8;
import io.batchmill.formats.json.JsonFields;
import io.batchmill.formats.json.JsonValues;
import io.batchmill.formats.parser.FieldMap;
import io.batchmill.formats.parser.PendingWarnings;
import io.batchmill.formats.parser.RecordParser;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import io.batchmill.input.Warning;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Parses a Debezium event into a delete of its {@code before} row, an add of its {@code after} row,
 * or both. The parser itself serves as the fields of the current row.
 */
final class ChangeEventParser implements RecordParser, Fields {
  private static final List<String> EVENT_KEYS =
      List.of("op", "before", "after", "payload", "schema", "source.connector");
  private static final int OP = 0;
  private static final int BEFORE = 1;
  private static final int AFTER = 2;
  private static final int PAYLOAD = 3;
  private static final int SCHEMA = 4;
  private static final int CONNECTOR = 5;
  private static final Set<String> NUMERIC_FIELDS =
      Set.of("weight", "features", "time", "input_ids");

  /** Debezium's placeholder for a large value that an update left unchanged. */
  private static final String UNAVAILABLE = "__debezium_unavailable_value";

  private static final String UNAVAILABLE_BYTES =
      Base64.getEncoder().encodeToString(UNAVAILABLE.getBytes(UTF_8));
  private static final List<String> UNAVAILABLE_INTEGERS =
      UNAVAILABLE.chars().mapToObj(Integer::toString).toList();

  /** The values that an old row has for a NOT NULL column that PostgreSQL did not log. */
  private static final Set<String> ZEROS =
      Set.of("0", "0.0", "AA==", "1970-01-01T00:00:00Z", "1970-01-01T00:00:00.000000Z");

  private static final String FULL_ROW_ADVICE =
      "; deletes need the whole old row (in PostgreSQL, REPLICA IDENTITY FULL)";

  private final String name;
  private final boolean deletes;
  private final JsonValues event;
  private final JsonFields row;
  private final Map<String, Integer> eventSlots = new HashMap<>();
  private final PendingWarnings warnings;
  private final ConnectValues values;

  /** The fields that a delete needs, and that were never empty or zero in an add so far. */
  private final List<String> neverZero =
      new ArrayList<>(List.of("src", "dst", "relation", "id", "time"));

  private boolean sawAdd;
  private boolean numberWanted;
  private boolean deleting;
  private boolean addFollows;
  private boolean rowRead;

  ChangeEventParser(DebeziumFormat format, String name, PendingWarnings warnings) {
    this.name = name;
    this.warnings = warnings;
    FieldMap fields = format.fields();
    deletes = format.deletes();
    values = new ConnectValues(format.timeUnitGiven(), warnings);
    List<String> eventPaths = new ArrayList<>(EVENT_KEYS);
    Map<String, FieldMap.Source> columns = new LinkedHashMap<>();
    fields
        .sources()
        .forEach(
            (field, source) -> {
              if (source.place().equals("ts_ms") || source.place().startsWith("source.")) {
                if (!eventPaths.contains(source.place())) {
                  eventPaths.add(source.place());
                }
                eventSlots.put(field, eventPaths.indexOf(source.place()));
              }
              List<String> places =
                  source.places().stream().map(at -> at.replaceFirst("^after\\.", "")).toList();
              columns.put(
                  field, new FieldMap.Source(places, source.mapped(), source.concatenated()));
            });
    event = new JsonValues(eventPaths);
    row =
        new JsonFields(new FieldMap(columns, fields.positional(), fields.optional()), this::decode);
  }

  private @Nullable String decode(JsonValues image, int slot, String field, String place)
      throws Rejection {
    boolean number =
        numberWanted || NUMERIC_FIELDS.contains(field) || (deletes && field.equals("id"));
    return checkAvailable(field, values.text(image, slot, field, place, number));
  }

  private static @Nullable String checkAvailable(String field, @Nullable String value)
      throws Rejection {
    if (UNAVAILABLE.equals(value) || UNAVAILABLE_BYTES.equals(value)) {
      throw unavailable(field);
    }
    return value;
  }

  private static Rejection unavailable(String field) {
    return new Rejection(
        "'%s' is %s, which stands for a large value that PostgreSQL did not log; set the table's REPLICA IDENTITY to FULL"
            .formatted(field, UNAVAILABLE));
  }

  @Override
  public @Nullable Fields parse(byte[] record) throws Rejection {
    if (!event.read(record, Utf8.check(record), record.length)) {
      return null;
    }
    values.useSchema(event.isNested(SCHEMA) ? event.bytes(SCHEMA) : null);
    if (!event.has(OP) && event.isNested(PAYLOAD)) {
      event.read(event, PAYLOAD);
    } else if (!event.has(OP) && event.isNull(PAYLOAD)) {
      return null; // A tombstone in its envelope.
    }
    String op = event.text(OP, "op");
    if (op == null) {
      throw new Rejection("not a Debezium change event: it has no 'op'; for plain rows use json");
    }
    rowRead = false;
    deleting = deletes && (op.equals("u") || op.equals("d"));
    addFollows = deleting && op.equals("u");
    return switch (op) {
      case "c", "r", "u" -> this;
      case "d" -> deletes ? this : null;
      case "m" -> null;
      case "t" -> throw new Rejection("a truncate cannot be applied; delete the rows instead");
      default -> throw new Rejection("unknown Debezium op " + Rejection.quote(op));
    };
  }

  @Override
  public boolean nextRow() {
    boolean more = addFollows;
    addFollows = false;
    deleting = false;
    rowRead = false;
    return more;
  }

  private Fields row() throws Rejection {
    if (!rowRead) {
      int image = deleting ? BEFORE : AFTER;
      if (!event.isNested(image)) {
        throw new Rejection(
            deleting
                ? "the event has no 'before' row" + FULL_ROW_ADVICE
                : "the event has no 'after' row");
      }
      row.values().read(event, image);
      if (deleting) {
        checkOldRow();
      } else if (deletes) {
        sawAdd = true;
        neverZero.removeAll(zeros(neverZero));
      }
      rowRead = true;
    }
    return row;
  }

  /** By default PostgreSQL logs only the key of an old row, and Debezium fills in the rest. */
  private void checkOldRow() throws Rejection {
    String connector = event.isString(CONNECTOR) ? event.text(CONNECTOR, "connector") : null;
    if (connector != null && !connector.equals("postgresql")) {
      return;
    }
    String src = row.undecoded("src");
    String dst = row.undecoded("dst");
    if (src == null || dst == null) {
      return; // The feed rejects the row for that.
    } else if (ZEROS.contains(src) && ZEROS.contains(dst)) {
      throw new Rejection(
          "the old row has 0 for 'src' and 'dst', as when only its key is logged"
              + FULL_ROW_ADVICE);
    }
    List<String> zeros = sawAdd ? zeros(neverZero) : List.of();
    if (!zeros.isEmpty()) {
      warnings.add(
          "partial-old-row",
          "a delete has 0 or nothing for '%s', unlike the adds before it, so it may miss its edge%s"
              .formatted(zeros.get(0), FULL_ROW_ADVICE));
    }
  }

  private List<String> zeros(List<String> fields) throws Rejection {
    List<String> zeros = new ArrayList<>();
    for (String field : fields) {
      String text = row.undecoded(field);
      if (text == null || ZEROS.contains(text)) {
        zeros.add(field);
      }
    }
    return zeros;
  }

  @Override
  public @Nullable String text(String field) throws Rejection {
    if (field.equals("op")) {
      return deleting ? "delete" : "add";
    }
    String text = row().text(field);
    Integer slot = eventSlots.get(field);
    return text == null && slot != null ? event.text(slot, field) : text;
  }

  @Override
  public @Nullable List<String> list(String field) throws Rejection {
    List<String> list = row().list(field);
    if (UNAVAILABLE_INTEGERS.equals(list)) {
      throw unavailable(field);
    }
    for (String element : list == null ? List.<String>of() : list) {
      checkAvailable(field, element);
      if (NUMERIC_FIELDS.contains(field)) {
        ConnectValues.refuseBase64(field, element);
      }
    }
    return list;
  }

  @Override
  public @Nullable String json(String field) throws Rejection {
    String json = row().json(field);
    if (json != null && (json.contains(UNAVAILABLE) || json.contains(UNAVAILABLE_BYTES))) {
      throw unavailable(field);
    }
    return json;
  }

  @Override
  public long integer(String field) throws Rejection {
    row();
    numberWanted = true;
    try {
      return Fields.super.integer(field);
    } finally {
      numberWanted = false;
    }
  }

  @Override
  public float real(String field, float fallback) throws Rejection {
    row();
    numberWanted = true;
    try {
      return Fields.super.real(field, fallback);
    } finally {
      numberWanted = false;
    }
  }

  @Override
  public String describe() {
    try {
      row();
      return row.describe(name);
    } catch (Rejection e) {
      return name;
    }
  }

  @Override
  public List<Warning> takeWarnings() {
    return warnings.take();
  }

  @Override
  public Rejection missing(String field) {
    Rejection missing = row.missing(field);
    return deleting ? new Rejection(missing.reason() + FULL_ROW_ADVICE) : missing;
  }
}
