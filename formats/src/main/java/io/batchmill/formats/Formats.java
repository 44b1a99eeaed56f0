package io.batchmill.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.batchmill.formats.debezium.DebeziumFormat;
import io.batchmill.formats.json.JsonFormat;
import io.batchmill.formats.parser.FieldMap;
import io.batchmill.formats.parser.RecordFormat;
import io.batchmill.formats.safetensors.SafetensorsFormat;
import io.batchmill.formats.table.TableFormat;
import io.batchmill.formats.text.TextFormat;
import io.batchmill.input.FieldNames;
import io.batchmill.input.Rejection;
import io.batchmill.options.OptionReader;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Locale;

/** Creates an input's format from its options in the job file. */
public final class Formats {
  enum Name {
    JSON,
    TABLE,
    TEXT,
    DEBEZIUM,
    SAFETENSORS;

    /** Whether its bytes are no text, so that they have no character set. */
    boolean isBinary() {
      return this == SAFETENSORS;
    }
  }

  private Formats() {}

  /** Returns the format of a topic's records. */
  public static RecordFormat forTopic(OptionReader input, boolean textFeed, FieldNames names) {
    RecordFormat format = create(input, Name.JSON, textFeed, names);
    Charset charset = charset(input);
    return charset.equals(UTF_8) ? format : new TranscodedFormat(format, charset.name());
  }

  /** Returns the format for input that is already in UTF-8. */
  static RecordFormat create(
      OptionReader input, Name fallback, boolean textFeed, FieldNames names) {
    input.describe("format", "`json`, `table`, `text`, `debezium`, `safetensors`", "By the input");
    input.describe("fields", "A column or path for each field", "Their own names");
    input.describe("separator", "Any text", "Found in the table");
    input.describe("header", "`true`, `false`", "Whether fields go by name");
    input.describe("quotes", "`true`, `false`", "`true`");
    input.describe("comments", "`true`, `false`", "`true`");
    input.describe("encoding", "The name of a character set", "`UTF-8`");
    Name format = input.choice("format", fallback);
    FieldMap fields = FieldMap.read(input.mapping("fields"), names);
    for (String key : List.of("separator", "header", "quotes", "comments")) {
      if (input.has(key) && format != Name.TABLE) {
        throw input.error(key, "is for tables only; set format: table, or remove it");
      }
    }
    if (format == Name.TEXT && !textFeed) {
      throw input.error("format", "text is for text feeds; lines of columns are a table");
    } else if (format == Name.TEXT && !fields.mappedPlaces().isEmpty()) {
      throw input.error("fields", "the text format has none; set format: table or json");
    } else if (format == Name.TEXT && names.all().contains("split")) {
      throw input.error(
          "format",
          "text has no field split for a list of splits; set format: table or json, or give the splits shares");
    } else if (format.isBinary() && input.has("encoding")) {
      throw input.error(
          "encoding", "is for text, and " + format.name().toLowerCase(Locale.ROOT) + " has none");
    }
    return switch (format) {
      case JSON -> new JsonFormat(fields);
      case TABLE -> TableFormat.read(input, fields, textFeed);
      case TEXT -> new TextFormat();
      case DEBEZIUM ->
          new DebeziumFormat(fields, names.all().contains("op"), input.has("time-unit"));
      case SAFETENSORS -> new SafetensorsFormat(fields);
    };
  }

  static Charset charset(OptionReader input) {
    String name = input.text("encoding").orElse(UTF_8.name());
    try {
      return Charset.forName(name);
    } catch (IllegalArgumentException e) {
      throw input.error(
          "encoding",
          Rejection.quote(name)
              + " is no character set; UTF-8, UTF-16, ISO-8859-1 and windows-1252 are");
    }
  }
}
