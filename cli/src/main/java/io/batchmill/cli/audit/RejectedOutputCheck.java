package io.batchmill.cli.audit;

import io.batchmill.cli.audit.output.Fault;
import io.batchmill.cli.audit.output.Findings;
import io.batchmill.input.Rejection;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Checks that the rejected output names each bad record once, and nothing else. */
final class RejectedOutputCheck {
  private static final String WHERE = "rejected output";

  /** How often it names each place, less the input records that have been matched. */
  private final Map<String, Integer> unmatched;

  /** The places of the bad records that it does not name. */
  private final List<String> unlisted = new ArrayList<>();

  RejectedOutputCheck(Map<String, Integer> listed) {
    unmatched = new LinkedHashMap<>(listed);
  }

  /** Takes a bad record of the input. */
  void expect(String place) {
    if (!match(place)) {
      unlisted.add(place);
    }
  }

  /** Takes a record that may have been rejected, and returns whether it was. */
  boolean match(String place) {
    boolean listed = unmatched.containsKey(place);
    unmatched.computeIfPresent(place, (unused, count) -> count > 1 ? count - 1 : null);
    return listed;
  }

  boolean hasUnmatched() {
    return !unmatched.isEmpty();
  }

  void check(Predicate<String> mustBeListed) {
    if (hasUnmatched()) {
      String place = Rejection.quote(unmatched.keySet().iterator().next());
      throw new Fault(WHERE, "%s is there twice, or is no bad record of the input", place);
    }
    for (String place : unlisted) {
      if (mustBeListed.test(place)) {
        throw new Fault(WHERE, "it lacks the bad record at %s", place);
      }
    }
  }

  void report(Findings findings) {
    if (!unlisted.isEmpty()) {
      findings.notChecked(
          "%,d of the bad records, which the job may not have read", unlisted.size());
    }
  }
}
