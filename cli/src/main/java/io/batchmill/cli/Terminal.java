package io.batchmill.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/** Standard error on a terminal. A line that ends with a carriage return yields to what follows. */
final class Terminal extends FilterOutputStream {
  private static final byte[] ERASE_LINE = "\r\033[J".getBytes(UTF_8);

  private boolean transientLineShown;

  Terminal(OutputStream out) {
    super(out);
  }

  /** The launcher tells, because Java cannot ask this about standard error. */
  static boolean isAttached() {
    return Boolean.getBoolean("batchmill.terminal");
  }

  /** It is cut off at the edge, so that the carriage return gets back to its start. */
  static String transientLine(String text) {
    return "\033[?7l" + text + "\033[?7h\r";
  }

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public synchronized void write(byte[] bytes, int from, int length) throws IOException {
    if (length > 0) {
      if (transientLineShown) {
        out.write(ERASE_LINE);
      }
      out.write(bytes, from, length);
      transientLineShown = bytes[from + length - 1] == '\r';
    }
  }
}
