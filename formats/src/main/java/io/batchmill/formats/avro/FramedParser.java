package io.batchmill.formats.avro;

import io.batchmill.formats.parser.NotReadyException;
import io.batchmill.formats.parser.PendingWarnings;
import io.batchmill.formats.parser.RecordParser;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import io.batchmill.input.Warning;
import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Parses records in Confluent's framing: a zero, the id of a schema in a registry, and a datum. */
final class FramedParser implements RecordParser {
  private static final int HEADER_BYTES = 5;

  private final AvroFormat format;
  private final SchemaRegistry registry;
  private final PendingWarnings warnings = new PendingWarnings();
  private final DatumInput in = new DatumInput();
  private final Int2ObjectMap<DatumParser> parsers = new Int2ObjectOpenHashMap<>();

  /** The ids without a usable schema. They hold for one poll, as an id may be registered later. */
  private final Int2ObjectMap<Rejection> unusable = new Int2ObjectOpenHashMap<>();

  private boolean parsedSincePrepare;

  FramedParser(AvroFormat format, SchemaRegistry registry) {
    this.format = format;
    this.registry = registry;
  }

  static boolean isFramed(byte[] record) {
    return record.length >= HEADER_BYTES && record[0] == 0;
  }

  private static int schemaId(byte[] record) {
    return ByteBuffer.wrap(record).getInt(1);
  }

  @Override
  public void prepare(byte[] record) throws NotReadyException {
    if (parsedSincePrepare) {
      parsedSincePrepare = false;
      unusable.clear();
    }
    if (!isFramed(record)) {
      return;
    }
    int id = schemaId(record);
    if (!parsers.containsKey(id) && !unusable.containsKey(id)) {
      try {
        Schema schema = registry.schema(id);
        parsers.put(id, new DatumParser(format, schema, Map.of(), warnings));
      } catch (Rejection e) {
        unusable.put(id, e);
      }
    }
  }

  @Override
  public @Nullable Fields parse(byte[] record) throws Rejection {
    parsedSincePrepare = true;
    if (record.length == 0) {
      return null;
    } else if (!isFramed(record)) {
      throw new Rejection(
          "not in Confluent's framing, which starts with a zero byte and a schema's id; for bare"
              + " Avro, set input.schema in place of input.schema-registry");
    }
    DatumParser parser = parsers.get(schemaId(record));
    if (parser == null) {
      throw Objects.requireNonNull(unusable.get(schemaId(record)), "the record was not prepared");
    }
    return parser.parse(in, record, HEADER_BYTES, "");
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
