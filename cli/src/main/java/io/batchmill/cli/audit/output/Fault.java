package io.batchmill.cli.audit.output;

import static io.batchmill.cli.report.ReportText.format;

/** Something in a feed's output that the job must not have written. It ends the feed's audit. */
public final class Fault extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public Fault(String where, String template, Object... values) {
    super(where + ": " + format(template, values));
  }
}
