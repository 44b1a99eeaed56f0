package io.batchmill.window;

/** What becomes of a row whose own window has closed. */
public enum LatePolicy {
  KEEP,
  REJECT
}
