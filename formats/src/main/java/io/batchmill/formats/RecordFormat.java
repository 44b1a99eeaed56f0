package io.batchmill.formats;

import java.io.IOException;
import java.io.Serializable;

/** Turns the records of one input into fields. */
public interface RecordFormat extends Serializable {
  /**
   * A parser for one partition of a topic.
   *
   * @param memory what its predecessor's {@link RecordParser#memory} last gave; empty at first
   */
  RecordParser forPartition(String memory);

  /** Opens a file at its start. Throws, naming the cause, if the file as a whole is unusable. */
  default FileRecords open(InputFile file) throws IOException {
    return new SplitFile(new Lines(file), forPartition(""));
  }
}
