package io.batchmill.connectors.source;

import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import io.batchmill.wire.WireWriter;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.zip.CRC32C;

/**
 * The size and checksum of a file, by which a job notices that it has changed.
 *
 * @param modified in epoch milliseconds; while it and the size stay the same, the file is not read
 *     again
 */
record FileFingerprint(long size, long checksum, long modified) implements WireWritable {
  /** Reads the whole file. */
  static FileFingerprint of(String path) {
    long modified = new File(path).lastModified();
    CRC32C checksum = new CRC32C();
    long size = 0;
    try (InputStream in = new FileInputStream(path)) {
      byte[] buffer = new byte[1 << 16];
      for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
        checksum.update(buffer, 0, count);
        size += count;
      }
    } catch (IOException e) {
      throw new UncheckedIOException("cannot read " + path, e);
    }
    return new FileFingerprint(size, checksum.getValue(), modified);
  }

  /** Returns the file's present fingerprint, or throws if its content has changed. */
  FileFingerprint verify(String path) {
    File file = new File(path);
    if (!file.exists()) {
      throw ChangedInputException.ofFile(path, "has been removed");
    }
    return file.length() == size && file.lastModified() == modified
        ? this
        : requireSame(path, of(path));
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
