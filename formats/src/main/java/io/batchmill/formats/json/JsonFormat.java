package io.batchmill.formats.json;

import io.batchmill.formats.file.InputFile;
import io.batchmill.formats.file.Utf8;
import io.batchmill.formats.parser.DelimitedRecords;
import io.batchmill.formats.parser.FieldMap;
import io.batchmill.formats.parser.FileRecords;
import io.batchmill.formats.parser.RecordFormat;
import io.batchmill.formats.parser.RecordParser;
import java.io.IOException;

/** Reads one JSON object per record or line, or one array if fields are mapped to numbers. */
public record JsonFormat(FieldMap fields) implements RecordFormat {
  @Override
  public RecordParser newParser(String state) {
    JsonFields row = new JsonFields(fields);
    return record -> row.values().read(record, Utf8.check(record), record.length) ? row : null;
  }

  @Override
  public FileRecords open(InputFile file) throws IOException {
    return new DelimitedRecords(JsonArraySplitter.orLines(file), newParser(""));
  }
}
