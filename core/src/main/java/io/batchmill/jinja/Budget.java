package io.batchmill.jinja;

/**
 * Bounds the time and memory of one rendering. It counts work and not seconds, so that a record is
 * accepted or rejected alike on every machine. The unit is one character that is made or read.
 */
final class Budget {
  private static final long BASE = 1 << 25;
  private static final int PER_INPUT_CHAR = 256;
  private static final int MAX_TEXT = 1 << 25;
  private static final int STEP = 16;
  private static final int MAX_DEPTH = 64;

  private long left;
  private int depth;

  Budget(int inputSize) {
    left = BASE + (long) PER_INPUT_CHAR * inputSize;
  }

  /** Pays for a text before it is made. */
  void chars(long count) {
    spend(count > MAX_TEXT ? Long.MAX_VALUE : count);
  }

  /** Pays for statements, operations, or elements of a list. */
  void steps(long count) {
    chars(STEP * Math.min(count, MAX_TEXT));
  }

  /** Pays for the worst case of finding one text in another. */
  void search(String text, String part) {
    spend(text.length() * (1L + part.length() / 64));
  }

  void append(StringBuilder out, String text) {
    spend(out.length() > MAX_TEXT ? Long.MAX_VALUE : text.length());
    out.append(text);
  }

  void enterMacro() {
    if (++depth > MAX_DEPTH) {
      throw new TemplateException("its macros call each other more than " + MAX_DEPTH + " deep");
    }
  }

  void leaveMacro() {
    depth--;
  }

  private void spend(long cost) {
    if (cost > left) {
      throw new TemplateException("it runs too long, or makes too much text");
    }
    left -= cost;
  }
}
