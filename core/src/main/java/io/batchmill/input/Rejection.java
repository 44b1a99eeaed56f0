package io.batchmill.input;

/**
 * Thrown when one record cannot be used. The job goes on, and writes the message to the rejected
 * output as the reason.
 */
public final class Rejection extends Exception {
  private static final long serialVersionUID = 1L;
  private static final int MAX_QUOTE_LENGTH = 60;

  public Rejection(String reason) {
    super(reason, null, false, false);
  }

  public String reason() {
    return String.valueOf(getMessage());
  }

  /** Returns a user's value in quotes, shortened to fit in a reason. */
  public static String quote(String value) {
    return "'"
        + (value.length() > MAX_QUOTE_LENGTH ? value.substring(0, MAX_QUOTE_LENGTH) + "..." : value)
        + "'";
  }
}
