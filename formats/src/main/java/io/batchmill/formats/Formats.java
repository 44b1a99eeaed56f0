package io.batchmill.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.batchmill.formats.avro.AvroFormat;
import io.batchmill.formats.debezium.DebeziumFormat;
import io.batchmill.formats.json.JsonFormat;
import io.batchmill.formats.matrixmarket.MatrixMarketFormat;
import io.batchmill.formats.parquet.ParquetFormat;
import io.batchmill.formats.parser.FieldMap;
import io.batchmill.formats.parser.RecordFormat;
import io.batchmill.formats.safetensors.SafetensorsFormat;
import io.batchmill.formats.table.TableFormat;
import io.batchmill.formats.text.TextFormat;
import io.batchmill.input.FieldNames;
import io.batchmill.input.Rejection;
import io.batchmill.options.OptionReader;
import io.batchmill.options.OptionType;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Creates an input's format from its options in the job file. */
public final class Formats {
  static final List<String> TABLE_KEYS = List.of("separator", "header", "quotes", "comments");
  private static final List<String> SCHEMA_KEYS = List.of("schema", "schema-registry");

  enum Name {
    JSON,
    TABLE,
    TEXT,
    DEBEZIUM,
    SAFETENSORS,
    PARQUET,
    AVRO,
    MATRIX_MARKET;

    /** Whether its bytes are no text, so that they have no character set. */
    boolean isBinary() {
      return this == SAFETENSORS || this == PARQUET || this == AVRO;
    }

    @Override
    public String toString() {
      return OptionType.Choice.keyword(this);
    }
  }

  /**
   * What a format must know of the feed that it reads for.
   *
   * @param undirected whether the feed adds the reverse of each edge
   */
  public record FeedTraits(FieldNames names, boolean textFeed, boolean undirected) {}

  private Formats() {}

  /** Declares the keys that describe a format. */
  public static void declareKeys(OptionReader input) {
    input.describe(
        "format",
        Arrays.stream(Name.values())
            .map(name -> "`" + name + "`")
            .collect(Collectors.joining(", ")),
        "By the input");
    input.describe("fields", "A column or path for each field", "Their own names");
    input.describe("separator", "Any text", "Found in the table");
    input.describe("header", "`true`, `false`", "Whether fields go by name");
    input.describe("quotes", "`true`, `false`", "`true`");
    input.describe("comments", "`true`, `false`", "`true`");
    input.describe("encoding", "The name of a character set", "`UTF-8`");
    input.describe("schema", "An Avro schema file", "");
    input.describe("schema-registry", "A URL, or a mapping of url, user, password and ca-file", "");
  }

  /** Returns the format of a topic's records. */
  public static RecordFormat forTopic(OptionReader input, Path folderOfJobFile, FeedTraits feed) {
    declareKeys(input);
    Optional<String> schemaKey = SCHEMA_KEYS.stream().filter(input::has).findFirst();
    Name name = input.choice("format", schemaKey.isPresent() ? Name.AVRO : Name.JSON);
    if (name == Name.PARQUET || name == Name.MATRIX_MARKET) {
      throw input.error("format", name + " is for files, and not for topics");
    } else if (schemaKey.isEmpty() && name == Name.AVRO) {
      throw input.missing("schema-registry", "is required for avro on a topic, or else 'schema'");
    } else if (schemaKey.isPresent() && name != Name.AVRO && name != Name.DEBEZIUM) {
      throw input.error(schemaKey.get(), "is for Avro only; set format: avro, or remove it");
    }
    // The Avro format knows Debezium's envelope by its schema.
    RecordFormat format =
        create(input, schemaKey.isPresent() ? Name.AVRO : name, folderOfJobFile, feed);
    Charset charset = charset(input);
    return charset.equals(UTF_8) ? format : new TranscodedFormat(format, charset.name());
  }

  /** Returns the format of files, once they are in UTF-8. */
  static RecordFormat forFiles(OptionReader input, Name name, FeedTraits feed) {
    declareKeys(input);
    for (String key : SCHEMA_KEYS) {
      if (input.has(key)) {
        throw input.error(key, "is for topics; an Avro file has its schema in it");
      }
    }
    return create(input, name, Path.of(""), feed);
  }

  private static RecordFormat create(
      OptionReader input, Name format, Path folderOfJobFile, FeedTraits feed) {
    FieldNames names = feed.names();
    boolean textFeed = feed.textFeed();
    FieldMap fields = FieldMap.read(input.mapping("fields"), names);
    for (String key : TABLE_KEYS) {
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
      throw input.error("encoding", "is for text, and " + format + " has none");
    }
    DebeziumFormat changeEvents =
        new DebeziumFormat(fields, names.all().contains("op"), input.has("time-unit"));
    return switch (format) {
      case JSON -> new JsonFormat(fields);
      case TABLE -> TableFormat.read(input, fields, textFeed);
      case TEXT -> new TextFormat();
      case DEBEZIUM -> changeEvents;
      case SAFETENSORS -> new SafetensorsFormat(fields);
      case PARQUET -> new ParquetFormat(fields);
      case AVRO -> AvroFormat.read(input, folderOfJobFile, changeEvents);
      case MATRIX_MARKET -> new MatrixMarketFormat(fields, feed.undirected());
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
