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
  private final List<Unlisted> unlisted = new ArrayList<>();

  private record Unlisted(String place, boolean isInTopic) {}

  RejectedOutputCheck(Map<String, Integer> listed) {
    unmatched = new LinkedHashMap<>(listed);
  }

  /** Takes a bad record of the input. */
  void expect(String place, boolean isInTopic) {
    if (!match(place)) {
      unlisted.add(new Unlisted(place, isInTopic));
    }
  }

  /** Takes a record that may have been rejected, and returns whether it was. */
  boolean match(String place) {
    boolean listed = unmatched.containsKey(place);
    unmatched.computeIfPresent(place, (unused, count) -> count > 1 ? count - 1 : null);
    return listed;
  }

  /**
   * Takes up to this many records whose places are known only to have a prefix. Returns how many.
   */
  int matchAny(String prefix, long most) {
    List<String> places =
        unmatched.keySet().stream().filter(place -> place.startsWith(prefix)).limit(most).toList();
    places.forEach(this::match);
    return places.size();
  }

  boolean hasUnmatched() {
    return !unmatched.isEmpty();
  }

  /** Takes whether the job must have published the rejections of files, and those of a topic. */
  void check(boolean filesAreDue, Predicate<String> isDueInTopic) {
    if (hasUnmatched()) {
      String place = Rejection.quote(unmatched.keySet().iterator().next());
      throw new Fault(WHERE, "%s is there twice, or is no bad record of the input", place);
    }
    for (Unlisted record : unlisted) {
      if (record.isInTopic() ? isDueInTopic.test(record.place()) : filesAreDue) {
        throw new Fault(WHERE, "it lacks the bad record at %s", record.place());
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
