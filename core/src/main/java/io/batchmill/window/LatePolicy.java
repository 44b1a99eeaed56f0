package io.batchmill.window;

/** Says what happens to a row whose own window has already closed. */
public enum LatePolicy {
  KEEP,
  REJECT
}
