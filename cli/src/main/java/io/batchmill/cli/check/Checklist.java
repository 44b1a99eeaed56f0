package io.batchmill.cli.check;

import io.batchmill.cli.report.ReportText;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.function.Function;

/** Prints the findings of a check as they come, and counts the bad ones. */
public final class Checklist {
  /** One part of a check. */
  interface Action {
    void run() throws IOException;
  }

  private final PrintWriter out;
  private final Function<Throwable, String> explain;
  private int problems;
  private int warnings;

  public Checklist(PrintWriter out, Function<Throwable, String> explain) {
    this.out = out;
    this.explain = explain;
  }

  void ok(String subject, String finding) {
    print("ok", subject, finding);
  }

  void warning(String subject, String finding) {
    warnings++;
    print("warning", subject, finding);
  }

  /** Reports something that would stop the job. */
  void problem(String subject, String finding) {
    problems++;
    print("PROBLEM", subject, finding);
  }

  /** Runs an action, and reports its failure as a problem. Returns whether it succeeded. */
  boolean attempt(String subject, Action action) {
    try {
      action.run();
      return true;
    } catch (IOException | RuntimeException e) {
      problem(subject, explain.apply(e));
      return false;
    }
  }

  /** Prints the totals, and returns whether the job can start. */
  public boolean printVerdict() {
    out.println(
        (problems == 0 ? "The job can start" : "The job would not run")
            + ": "
            + ReportText.count(problems, "problem")
            + ", "
            + ReportText.count(warnings, "warning")
            + ".");
    return problems == 0;
  }

  private void print(String level, String subject, String finding) {
    out.println(ReportText.printable(List.of("%-8s %s: %s".formatted(level, subject, finding))));
  }
}
