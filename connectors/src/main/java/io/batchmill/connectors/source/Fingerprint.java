package io.batchmill.connectors.source;

import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import io.batchmill.wire.WireWriter;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.zip.CRC32C;

/**
 * What tells whether a file has changed.
 *
 * @param modified in epoch milliseconds; it only spares reading the file again
 */
record Fingerprint(long size, long checksum, long modified) implements WireWritable, Serializable {
  /** Reads the whole file. */
  static Fingerprint of(String path) {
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
    return new Fingerprint(size, checksum.getValue(), modified);
  }

  /** The file's fingerprint now, which must be of the same content. */
  Fingerprint confirm(String path) {
    File file = new File(path);
    if (!file.exists()) {
      throw ChangedInputException.ofFile(path, "has been removed");
    }
    return file.length() == size && file.lastModified() == modified
        ? this
        : requireSame(path, of(path));
  }

  Fingerprint requireSame(String path, Fingerprint now) {
    if (now.size != size || now.checksum != checksum) {
      throw ChangedInputException.ofFile(path, "has changed");
    }
    return now;
  }

  @Override
  public void write(WireWriter out) {
    out.putLong(size).putLong(checksum).putLong(modified);
  }

  static Fingerprint read(WireReader in) {
    return new Fingerprint(in.getLong(), in.getLong(), in.getLong());
  }
}
