package io.batchmill.formats.avro;

import io.batchmill.formats.parser.PendingWarnings;
import io.batchmill.formats.parser.RecordParser;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import io.batchmill.input.Warning;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Parses records that hold nothing but a datum of the job file's schema. */
final class BareParser implements RecordParser {
  private final PendingWarnings warnings = new PendingWarnings();
  private final DatumInput in = new DatumInput();
  private final DatumParser parser;

  BareParser(AvroFormat format, Schema schema) {
    parser = new DatumParser(format, schema, Map.of(), warnings);
  }

  @Override
  public @Nullable Fields parse(byte[] record) throws Rejection {
    if (record.length == 0) {
      return null;
    }
    return parser.parse(
        in,
        record,
        0,
        FramedParser.isFramed(record)
            ? "; if it is in Confluent's framing, set input.schema-registry in place of input.schema"
            : "; check input.schema");
  }

  @Override
  public String raw(byte[] record) {
    return Base64.getEncoder().encodeToString(record);
  }

  @Override
  public List<Warning> takeWarnings() {
    return warnings.take();
  }
}
