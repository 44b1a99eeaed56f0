package io.batchmill.formats.safetensors;

import io.batchmill.batch.Safetensors;
import io.batchmill.formats.file.FileContent;
import io.batchmill.formats.file.InputFile;
import io.batchmill.formats.parser.FieldMap;
import io.batchmill.formats.parser.FileRecords;
import io.batchmill.formats.parser.RecordFormat;
import io.batchmill.formats.parser.RecordParser;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/** Reads safetensors documents, with a tensor per field and many rows. A file is one record. */
public record SafetensorsFormat(FieldMap fields) implements RecordFormat {
  private static final int MAX_DOCUMENT_BYTES = 256 << 20;
  private static final int MAX_HEADER_BYTES = 1 << 20;

  @Override
  public RecordParser newParser(String state) {
    return this::parse;
  }

  private @Nullable Fields parse(byte[] record) throws Rejection {
    if (record.length > MAX_DOCUMENT_BYTES) {
      throw new Rejection(
          "the document is over the limit of " + (MAX_DOCUMENT_BYTES >> 20) + " MiB; split it up");
    } else if (record.length == 0) {
      return null;
    }
    long headerSize =
        record.length < Long.BYTES
            ? 0
            : ByteBuffer.wrap(record).order(ByteOrder.LITTLE_ENDIAN).getLong();
    if (headerSize > MAX_HEADER_BYTES && headerSize < record.length) {
      throw new Rejection("the header is over the limit of " + (MAX_HEADER_BYTES >> 20) + " MiB");
    }
    Safetensors document;
    try {
      document = Safetensors.parse(record);
    } catch (IllegalArgumentException e) {
      throw new Rejection(String.valueOf(e.getMessage()));
    }
    TensorFields rows = new TensorFields(document, fields);
    return rows.nextRow() ? rows : null;
  }

  @Override
  public FileRecords open(InputFile file) throws IOException {
    byte[] document = FileContent.start(file, MAX_DOCUMENT_BYTES + 1);
    return new FileRecords() {
      private boolean taken;

      @Override
      public boolean next() {
        boolean first = !taken;
        taken = true;
        return first;
      }

      @Override
      public long line() {
        return 1;
      }

      @Override
      public long bytesRead() throws IOException {
        return taken ? file.size() : 0;
      }

      @Override
      public String raw() {
        return "(the tensors in " + InputFile.name(file.path()) + ")";
      }

      @Override
      public @Nullable Fields fields() throws Rejection {
        return parse(document);
      }

      @Override
      public void close() {}
    };
  }
}
