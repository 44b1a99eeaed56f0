package io.batchmill.cli.audit.output;

import static io.batchmill.cli.report.ReportText.format;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Collects the lines that an audit prints if it finds no fault. */
public final class Findings {
  private final List<String> warnings = new ArrayList<>();
  private final List<String> checked = new ArrayList<>();
  private final List<String> notChecked = new ArrayList<>();

  public void checked(String template, Object... values) {
    checked.add("  " + format(template, values));
  }

  public void notChecked(String template, Object... values) {
    notChecked.add("  not checked: " + format(template, values));
  }

  /** Reports something that the settings allow, but that spoils the batches. */
  public void warning(String template, Object... values) {
    warnings.add("  warning: " + format(template, values));
  }

  /** The verdict, then the findings. */
  public List<String> lines(String feed) {
    String passed = notChecked.isEmpty() ? "passed" : "passed, as far as can be known";
    String verdict = feed + ": " + (warnings.isEmpty() ? passed : "no fault, but a WARNING");
    return Stream.of(List.of(verdict), warnings, checked, notChecked)
        .flatMap(List::stream)
        .toList();
  }
}
