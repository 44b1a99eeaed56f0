package io.batchmill.formats.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.batchmill.formats.avro.ValueDecoders.Decoder;
import io.batchmill.formats.parser.PendingWarnings;
import io.batchmill.formats.parser.RecordParser;
import io.batchmill.formats.typed.ColumnBinding;
import io.batchmill.formats.typed.ColumnBinding.Column;
import io.batchmill.formats.typed.TypedFields;
import io.batchmill.formats.typed.TypedValues;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import java.io.EOFException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Decodes the data of one schema, and serves the last datum as the feed's fields. */
final class DatumParser {
  /** What the top of a schema, or one branch of a union there, is read as. */
  private interface Root {
    void read(DatumInput in) throws IOException;

    @Nullable Fields fields() throws Rejection;

    String raw();
  }

  private final AvroFormat format;
  private final Map<String, String> folderValues;
  private final PendingWarnings warnings;
  private final ValueDecoders decoders = new ValueDecoders();
  private final boolean union;
  private final Root[] roots;
  private int current;

  DatumParser(
      AvroFormat format,
      Schema schema,
      Map<String, String> folderValues,
      PendingWarnings warnings) {
    this.format = format;
    this.folderValues = folderValues;
    this.warnings = warnings;
    union = schema.isUnion();
    roots =
        (union ? schema.getTypes() : List.of(schema)).stream().map(this::root).toArray(Root[]::new);
  }

  private Root root(Schema schema) {
    if (schema.getType() == Schema.Type.NULL || isChangeEvent(schema)) {
      return new ChangeEvent(decoders.of(schema));
    } else if (schema.getType() == Schema.Type.RECORD) {
      return new Row(schema.getFields());
    }
    return new Row(List.of(new Schema.Field("value", schema)));
  }

  private static boolean isChangeEvent(Schema schema) {
    return schema.getType() == Schema.Type.RECORD
        && Stream.of("before", "after", "op").allMatch(name -> schema.getField(name) != null)
        && mayHaveKeys(schema.getField("after").schema());
  }

  private static boolean mayHaveKeys(Schema schema) {
    return schema.isUnion()
        ? schema.getTypes().stream().anyMatch(DatumParser::mayHaveKeys)
        : schema.getType() == Schema.Type.RECORD || schema.getType() == Schema.Type.MAP;
  }

  /** Moves past one datum. If it throws, there is no telling where the next one starts. */
  void read(DatumInput in) throws Rejection {
    try {
      current = union ? in.index(roots.length) : 0;
      roots[current].read(in);
    } catch (EOFException e) {
      throw new Rejection("it ends before its schema does");
    } catch (IOException | IllegalArgumentException e) {
      throw new Rejection(String.valueOf(e.getMessage()));
    }
  }

  /** Parses a topic's record, which must hold exactly one datum from this byte on. */
  @Nullable Fields parse(DatumInput in, byte[] record, int start, String advice) throws Rejection {
    in.reset(record, start);
    try {
      read(in);
      if (in.remaining() > 0) {
        throw new Rejection("it goes on after its schema ends");
      }
    } catch (IOException | Rejection e) {
      throw new Rejection("not valid Avro: " + e.getMessage() + advice);
    }
    return fields();
  }

  @Nullable Fields fields() throws Rejection {
    return roots[current].fields();
  }

  String raw() {
    return roots[current].raw();
  }

  private final class Row implements Root {
    private final Decoder[] columns;
    private final ColumnBinding binding;
    private final TypedFields fields;
    private boolean checked;

    Row(List<Schema.Field> schema) {
      columns = schema.stream().map(field -> decoders.of(field.schema())).toArray(Decoder[]::new);
      binding =
          new ColumnBinding(
              format.fields(),
              schema.stream()
                  .map(
                      field ->
                          new Column(
                              field.name(),
                              List.copyOf(field.aliases()),
                              false,
                              mayHaveKeys(field.schema())))
                  .toList(),
              folderValues);
      fields = new TypedFields("avro", binding);
    }

    @Override
    public void read(DatumInput in) throws IOException {
      for (int i = 0; i < columns.length; i++) {
        fields.set(i, columns[i].read(in));
      }
    }

    @Override
    public Fields fields() {
      if (!checked) {
        checked = true;
        binding.warnOfMissingColumn(warnings);
      }
      return fields;
    }

    @Override
    public String raw() {
      return fields.raw();
    }
  }

  /**
   * Debezium's envelope, or null for a tombstone. It is passed on as JSON with its values decoded,
   * so that the rules for change events are in one place.
   */
  private final class ChangeEvent implements Root {
    private final Decoder envelope;
    private final RecordParser parser =
        format.changeEvents().newParser("debezium in avro", warnings);
    private byte[] json = {};

    ChangeEvent(Decoder envelope) {
      this.envelope = envelope;
    }

    @Override
    public void read(DatumInput in) throws IOException {
      json = TypedValues.json(envelope.read(in));
    }

    @Override
    public @Nullable Fields fields() throws Rejection {
      return parser.parse(json);
    }

    @Override
    public String raw() {
      return new String(json, UTF_8);
    }
  }
}
