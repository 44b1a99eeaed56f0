package io.batchmill.formats.parser;

import io.batchmill.formats.file.InputFile;
import io.batchmill.formats.file.LineSplitter;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;

/**
 * An input format, with its options. Flink sends it to the source's subtasks, where it creates the
 * parsers for partitions and files.
 */
public interface RecordFormat extends Serializable {
  /**
   * Creates a parser for one partition of a topic.
   *
   * @param state the checkpointed {@link RecordParser#state}, or "" for a new partition
   */
  RecordParser newParser(String state);

  /**
   * Opens a file at its start, by default with one record per line. Throws, naming the cause, if
   * the file as a whole is unusable.
   */
  default FileRecords open(InputFile file) throws IOException {
    return new DelimitedRecords(new LineSplitter(file), newParser(""));
  }

  /**
   * Returns the lines at which a file's second and later parts start, if it has parts that can be
   * read in parallel.
   */
  default List<Long> partStarts(InputFile file) throws IOException {
    return List.of();
  }
}
