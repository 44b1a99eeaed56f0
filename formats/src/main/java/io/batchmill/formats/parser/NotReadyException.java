package io.batchmill.formats.parser;

/** Thrown when a record cannot be parsed yet, through no fault of its own. */
public final class NotReadyException extends Exception {
  private static final long serialVersionUID = 1L;

  private final boolean outage;

  /**
   * @param outage whether something has gone wrong, and is not merely under way
   */
  public NotReadyException(String waitingFor, boolean outage) {
    super(waitingFor, null, false, false);
    this.outage = outage;
  }

  public boolean isOutage() {
    return outage;
  }
}
