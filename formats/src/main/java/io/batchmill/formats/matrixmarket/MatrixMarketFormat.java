package io.batchmill.formats.matrixmarket;

import io.batchmill.formats.file.InputFile;
import io.batchmill.formats.parser.FieldMap;
import io.batchmill.formats.parser.FileRecords;
import io.batchmill.formats.parser.RecordFormat;
import io.batchmill.formats.parser.RecordParser;
import java.io.IOException;

/**
 * Reads a sparse matrix in Matrix Market's coordinate format.
 *
 * @param undirected whether the feed adds the reverse of each edge itself, so that the entries of a
 *     symmetric matrix must not be mirrored as well
 */
public record MatrixMarketFormat(FieldMap fields, boolean undirected) implements RecordFormat {
  @Override
  public RecordParser newParser(String state) {
    throw new IllegalStateException("Matrix Market is for files only");
  }

  @Override
  public FileRecords open(InputFile file) throws IOException {
    return MatrixRecords.open(this, file);
  }
}
