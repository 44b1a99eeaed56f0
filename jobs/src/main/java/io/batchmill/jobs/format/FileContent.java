package io.batchmill.jobs.format;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.zip.GZIPInputStream;

/** An open file's bytes, gunzipped if its name ends in ".gz". Errors name the file. */
final class FileContent implements Closeable {
  private final Path file;
  private final SeekableByteChannel disk;
  private final InputStream in;

  FileContent(Path file) throws IOException {
    this.file = file;
    SeekableByteChannel opened = null;
    try {
      opened = Files.newByteChannel(file);
      InputStream stored = Channels.newInputStream(opened);
      in = InputFiles.isGzipped(file) ? new GZIPInputStream(stored, 1 << 16) : stored;
      disk = opened;
    } catch (IOException e) {
      if (opened != null) {
        opened.close();
      }
      throw unreadable(e);
    }
  }

  static byte[] start(Path file, int mostBytes) throws IOException {
    FileContent content = new FileContent(file);
    try (content) {
      return content.in.readNBytes(mostBytes);
    } catch (IOException e) {
      throw content.unreadable(e);
    }
  }

  /** Returns the number of bytes, which is 0 at the end. */
  int read(byte[] buffer) throws IOException {
    try {
      return Math.max(0, in.read(buffer));
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  /** How far the file on disk has been read. */
  long bytesRead() throws IOException {
    return disk.position();
  }

  private IOException unreadable(IOException cause) {
    String why = cause.getMessage();
    if (cause instanceof NoSuchFileException) {
      why = "it does not exist";
    } else if (cause instanceof AccessDeniedException) {
      why = "permission denied";
    } else if (cause instanceof EOFException) {
      why = "it is cut short";
    }
    return new IOException("cannot read " + file + ": " + why, cause);
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
