package io.batchmill.cli.audit.model;

import io.batchmill.cli.audit.output.Findings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Finds the records that name another split than an earlier one that they must stay with. */
final class NamedSplits {
  private record Named(String split, Arrival arrival) {
    String describe() {
      return arrival.place() + " names " + split;
    }
  }

  private final Map<Object, Named> firstByKey = new HashMap<>();
  private long overlaps;
  private String example = "";

  void add(List<Object> splitKeys, String split, Arrival arrival) {
    Named named = new Named(split, arrival);
    List<Named> others =
        splitKeys.stream()
            .map(key -> firstByKey.computeIfAbsent(key, unused -> named))
            .filter(first -> !first.split().equals(split))
            .toList();
    if (!others.isEmpty() && overlaps++ == 0) {
      example = others.get(0).describe() + ", and " + named.describe();
    }
  }

  void report(String sharedThing, Findings findings) {
    if (overlaps > 0) {
      findings.warning(
          "%,d of the records name another split than the first with the same %s, which makes held-out scores too high: %s",
          overlaps, sharedThing, example);
    }
  }
}
