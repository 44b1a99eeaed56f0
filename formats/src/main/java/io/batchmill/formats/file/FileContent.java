package io.batchmill.formats.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.charset.Charset;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.zip.GZIPInputStream;
import org.apache.commons.io.input.ReaderInputStream;

/**
 * Reads a file's bytes, unzipping a .gz file and converting text to UTF-8. Errors name the file.
 */
public final class FileContent implements Closeable {
  private final Path file;
  private final SeekableByteChannel disk;
  private final InputStream in;

  private FileContent(InputFile input, boolean mustBeText) throws IOException {
    file = input.path();
    SeekableByteChannel opened = null;
    try {
      opened = Files.newByteChannel(file);
      InputStream stored = Channels.newInputStream(opened);
      InputStream plain = input.isGzipped() ? new GZIPInputStream(stored, 1 << 16) : stored;
      in = inUtf8(mustBeText ? refuseBinary(plain, input.charset()) : plain, input.charset());
      disk = opened;
    } catch (IOException e) {
      if (opened != null) {
        opened.close();
      }
      throw unreadable(e);
    }
  }

  static FileContent ofText(InputFile file) throws IOException {
    return new FileContent(file, file.rules() != ReadingRules.V1);
  }

  private static InputStream refuseBinary(InputStream in, Charset charset) throws IOException {
    InputStream buffered = new BufferedInputStream(in);
    buffered.mark(BinaryFiles.HEAD);
    String problem = BinaryFiles.problem(buffered.readNBytes(BinaryFiles.HEAD), charset);
    if (problem != null) {
      throw new IOException(problem);
    }
    buffered.reset();
    return buffered;
  }

  private static InputStream inUtf8(InputStream in, Charset charset) throws IOException {
    return charset.equals(UTF_8)
        ? in
        : ReaderInputStream.builder()
            .setReader(new InputStreamReader(in, Utf8.decoder(charset)))
            .setCharset(UTF_8)
            .get();
  }

  /** Returns the first bytes of a file, which need not be text. */
  public static byte[] start(InputFile file, int maxBytes) throws IOException {
    FileContent content = new FileContent(file, false);
    try (content) {
      return content.in.readNBytes(maxBytes);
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

  /** Returns how many bytes of the file on disk have been read. */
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
    // The command line shows the innermost cause, which would not name the file.
    return new IOException("cannot read " + file + ": " + why);
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
