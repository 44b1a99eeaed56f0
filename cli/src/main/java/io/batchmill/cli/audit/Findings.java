package io.batchmill.cli.audit;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The account of an audit that found no fault. */
final class Findings {
  private final List<String> warnings = new ArrayList<>();
  private final List<String> checked = new ArrayList<>();
  private final List<String> unchecked = new ArrayList<>();

  void checked(String what) {
    checked.add("  " + what);
  }

  void notChecked(String what) {
    unchecked.add("  not checked: " + what);
  }

  /** Notes something that the settings allow, and that spoils batches all the same. */
  void warning(String what) {
    warnings.add("  warning: " + what);
  }

  String verdict() {
    if (!warnings.isEmpty()) {
      return "no fault, but a WARNING";
    }
    return unchecked.isEmpty() ? "passed" : "passed, as far as can be known";
  }

  List<String> lines() {
    return Stream.of(warnings, checked, unchecked).flatMap(List::stream).toList();
  }
}
