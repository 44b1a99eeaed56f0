package io.batchmill.formats;

import java.io.IOException;

/**
 * Debezium's change events in JSON, with or without the schema envelope.
 *
 * @param deletes whether the feed has the field {@code op}, and so can take deletes
 * @param timeUnitGiven whether the job file has {@code input.time-unit}
 */
record DebeziumFormat(FieldMap fields, boolean deletes, boolean timeUnitGiven)
    implements RecordFormat {
  @Override
  public RecordParser forPartition(String memory) {
    return new ChangeEvent(this);
  }

  @Override
  public FileRecords open(InputFile file) throws IOException {
    return new SplitFile(JsonElements.orLines(file), forPartition(""));
  }
}
