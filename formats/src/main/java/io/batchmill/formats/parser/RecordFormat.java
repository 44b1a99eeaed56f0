package io.batchmill.formats.parser;

import io.batchmill.formats.file.InputFile;
import io.batchmill.formats.file.LineSplitter;
import java.io.IOException;
import java.io.Serializable;

/** Turns the records of one input into fields. */
public interface RecordFormat extends Serializable {
  /**
   * A parser for one partition of a topic.
   *
   * @param state what its predecessor's {@link RecordParser#state} last gave; empty at first
   */
  RecordParser newParser(String state);

  /** Opens a file at its start. Throws, naming the cause, if the file as a whole is unusable. */
  default FileRecords open(InputFile file) throws IOException {
    return new DelimitedRecords(new LineSplitter(file), newParser(""));
  }
}
