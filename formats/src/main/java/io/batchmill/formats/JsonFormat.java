package io.batchmill.formats;

import java.io.IOException;

/** One JSON object per record or line; or an array, if the fields go by column number. */
record JsonFormat(FieldMap fields) implements RecordFormat {
  @Override
  public RecordParser forPartition(String memory) {
    JsonFields row = new JsonFields(fields);
    return record -> row.values().read(record, Utf8.check(record), record.length) ? row : null;
  }

  @Override
  public FileRecords open(InputFile file) throws IOException {
    return new SplitFile(JsonElements.orLines(file), forPartition(""));
  }
}
