package io.batchmill.formats.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.charset.Charset;
import org.apache.commons.io.input.ReaderInputStream;

/** Reads a file's bytes, unpacking a .gz or .zst file and converting text to UTF-8. */
public final class FileContent implements Closeable {
  private final InputFile file;
  private final SeekableByteChannel disk;
  private final InputStream in;

  private FileContent(InputFile input, boolean mustBeText) throws IOException {
    file = input;
    SeekableByteChannel opened = null;
    try {
      opened = input.open();
      InputStream stored = Channels.newInputStream(opened);
      InputStream plain = input.codec().stream(stored);
      in = inUtf8(mustBeText ? refuseBinary(plain, input.charset()) : plain, input.charset());
      disk = opened;
    } catch (IOException e) {
      if (opened != null) {
        opened.close();
      }
      throw file.unreadable(e);
    }
  }

  static FileContent ofText(InputFile file) throws IOException {
    return new FileContent(file, file.rules() != ReadingRules.V1);
  }

  public static FileContent ofBytes(InputFile file) throws IOException {
    return new FileContent(file, false);
  }

  /** Returns the content as a stream, whose errors do not name the file. */
  public InputStream buffered() {
    return new BufferedInputStream(in, 1 << 16);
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
      throw file.unreadable(e);
    }
  }

  /** Returns the number of bytes, which is 0 at the end. */
  int read(byte[] buffer) throws IOException {
    try {
      return Math.max(0, in.read(buffer));
    } catch (IOException e) {
      throw file.unreadable(e);
    }
  }

  /** Returns how many bytes of the file on disk have been read. */
  public long bytesRead() throws IOException {
    return disk.position();
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
