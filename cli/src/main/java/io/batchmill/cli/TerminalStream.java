package io.batchmill.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/**
 * Wraps standard error on a terminal, and erases a line that ends with a carriage return before
 * writing more.
 */
final class TerminalStream extends FilterOutputStream {
  private static final byte[] ERASE_LINE = "\r\033[J".getBytes(UTF_8);

  private boolean transientLineShown;

  TerminalStream(OutputStream out) {
    super(out);
  }

  /**
   * The launcher script sets this property, because Java cannot tell whether standard error is a
   * terminal.
   */
  static boolean isAttached() {
    return Boolean.getBoolean("batchmill.terminal");
  }

  /** Turns line wrapping off for the text, so that the carriage return gets back to its start. */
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
