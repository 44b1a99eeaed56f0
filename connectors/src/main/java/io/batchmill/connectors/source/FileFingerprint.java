package io.batchmill.connectors.source;

import io.batchmill.formats.file.Storage;
import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import io.batchmill.wire.WireWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.CRC32C;

/**
 * The size and checksum of a file, by which a job notices that it has changed.
 *
 * @param modified in epoch milliseconds; while it and the size stay the same, the file is not read
 *     again
 */
record FileFingerprint(long size, long checksum, long modified) implements WireWritable {
  private static final long PARQUET_END_BYTES = 1 << 20;

  /**
   * Reads the whole file, with two exceptions for the large ones. An object at a URI is never
   * changed in place, so its time stands for its content. So does a Parquet file's end, whose
   * footer has the sizes and statistics of all its columns.
   */
  static FileFingerprint of(String path) {
    Storage.Status status = status(path);
    if (FlinkStorage.isUri(path)) {
      return new FileFingerprint(status.size(), status.modified(), status.modified());
    }
    CRC32C checksum = new CRC32C();
    try (SeekableByteChannel file = Files.newByteChannel(Path.of(path))) {
      if (path.endsWith(".parquet")) {
        file.position(Math.max(0, file.size() - PARQUET_END_BYTES));
      }
      InputStream in = Channels.newInputStream(file);
      byte[] buffer = new byte[1 << 16];
      for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
        checksum.update(buffer, 0, count);
      }
      return new FileFingerprint(file.position(), checksum.getValue(), status.modified());
    } catch (IOException e) {
      throw new UncheckedIOException("cannot read " + path, e);
    }
  }

  private static Storage.Status status(String path) {
    try {
      return FileInput.storageOf(path, Path.of(""))
          .status(path)
          .orElseThrow(() -> ChangedInputException.ofFile(path, "has been removed"));
    } catch (IOException e) {
      throw new UncheckedIOException("cannot read " + path, e);
    }
  }

  /** Returns the file's present fingerprint, or throws if its content has changed. */
  FileFingerprint verify(String path) {
    Storage.Status now = status(path);
    return now.size() == size && now.modified() == modified ? this : requireSame(path, of(path));
  }

  FileFingerprint requireSame(String path, FileFingerprint now) {
    if (now.size != size || now.checksum != checksum) {
      throw ChangedInputException.ofFile(path, "has changed");
    }
    return now;
  }

  @Override
  public void write(WireWriter out) {
    out.putLong(size).putLong(checksum).putLong(modified);
  }

  static FileFingerprint read(WireReader in) {
    return new FileFingerprint(in.getLong(), in.getLong(), in.getLong());
  }
}
