package io.batchmill.formats.avro;

import io.batchmill.formats.debezium.DebeziumFormat;
import io.batchmill.formats.file.InputFile;
import io.batchmill.formats.parser.FieldMap;
import io.batchmill.formats.parser.FileRecords;
import io.batchmill.formats.parser.RecordFormat;
import io.batchmill.formats.parser.RecordParser;
import io.batchmill.input.Rejection;
import io.batchmill.options.OptionReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Reads Avro from container files and from topics.
 *
 * @param changeEvents reads the records whose schema is Debezium's envelope
 * @param schema of a topic's bare records
 * @param registry has the schemas of a topic's records in Confluent's framing
 */
public record AvroFormat(
    FieldMap fields,
    DebeziumFormat changeEvents,
    @Nullable String schema,
    @Nullable SchemaRegistry registry)
    implements RecordFormat {

  /** Reads where a topic's schemas come from, if the job file says so. It contacts no registry. */
  public static AvroFormat read(
      OptionReader input, Path folderOfJobFile, DebeziumFormat changeEvents) {
    if (input.has("schema") && input.has("schema-registry")) {
      throw input.error("schema", "cannot be set together with 'schema-registry'");
    }
    return new AvroFormat(
        changeEvents.fields(),
        changeEvents,
        input.has("schema") ? readSchema(input, folderOfJobFile) : null,
        input.has("schema-registry")
            ? new SchemaRegistry(RegistryOptions.read(input, folderOfJobFile))
            : null);
  }

  private static String readSchema(OptionReader input, Path folderOfJobFile) {
    String name = input.requiredText("schema");
    try {
      String text = Files.readString(folderOfJobFile.resolve(name)).replaceFirst("^\uFEFF", "");
      Schemas.parse(List.of(text));
      return text;
    } catch (IOException | InvalidPathException e) {
      throw input.error(
          "schema", "must name a schema file in UTF-8; cannot read " + Rejection.quote(name));
    } catch (Rejection e) {
      throw input.error("schema", name + " holds " + e.reason());
    }
  }

  @Override
  public RecordParser newParser(String state) {
    if (registry != null) {
      return new FramedParser(this, registry);
    }
    try {
      return new BareParser(this, Schemas.parse(List.of(Objects.requireNonNull(schema))));
    } catch (Rejection e) {
      throw new IllegalStateException("the schema was valid when the job file was read", e);
    }
  }

  @Override
  public FileRecords open(InputFile file) throws IOException {
    return ContainerRecords.open(this, file);
  }
}
