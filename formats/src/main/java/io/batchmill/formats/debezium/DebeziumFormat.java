package io.batchmill.formats.debezium;

import io.batchmill.formats.file.InputFile;
import io.batchmill.formats.json.JsonArraySplitter;
import io.batchmill.formats.parser.DelimitedRecords;
import io.batchmill.formats.parser.FieldMap;
import io.batchmill.formats.parser.FileRecords;
import io.batchmill.formats.parser.PendingWarnings;
import io.batchmill.formats.parser.RecordFormat;
import io.batchmill.formats.parser.RecordParser;
import java.io.IOException;

/**
 * Reads Debezium's change events in JSON, with or without the schema envelope.
 *
 * @param deletes whether the feed has the field {@code op}, and so can apply deletes
 * @param timeUnitGiven whether the job file has {@code input.time-unit}
 */
public record DebeziumFormat(FieldMap fields, boolean deletes, boolean timeUnitGiven)
    implements RecordFormat {
  @Override
  public RecordParser newParser(String state) {
    return newParser("debezium", new PendingWarnings());
  }

  /** Creates a parser for another format, which converts its events to JSON. */
  public RecordParser newParser(String name, PendingWarnings warnings) {
    return new ChangeEventParser(this, name, warnings);
  }

  @Override
  public FileRecords open(InputFile file) throws IOException {
    return new DelimitedRecords(JsonArraySplitter.orLines(file), newParser(""));
  }
}
