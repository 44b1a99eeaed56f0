package io.batchmill.cli.audit;

import io.batchmill.connectors.source.ScanListener;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Reads the input, and compares what became of its records with the output's own account. */
final class Accounts implements ScanListener {
  private static final String REJECTED = "rejected output";

  private final Model model;
  private final Timeline timeline;
  private final Stock stock;
  private final boolean idlenessRejects;

  /** The rejected output's positions that no record has matched yet. */
  private final Map<String, Integer> unmatched;

  private final List<String> unlisted = new ArrayList<>();
  private final Map<Long, Long> rejectedAtClose = new HashMap<>();
  private long allRejectedAtClose;
  private long rejectedWhenIdle;
  private long accepted;
  private long skipped;
  private long rejected;
  private long readBeforeRecord;

  Accounts(
      Model model,
      Timeline timeline,
      Stock stock,
      Map<String, Integer> rejectedOutput,
      boolean idlenessRejects) {
    this.idlenessRejects = idlenessRejects;
    this.model = model;
    this.timeline = timeline;
    this.stock = stock;
    this.unmatched = new LinkedHashMap<>(rejectedOutput);
  }

  @Override
  public void parsed(Fields fields) {
    readBeforeRecord = read();
  }

  @Override
  public void accepted(String place, long position, long time, Fields fields) throws Rejection {
    long row = read() - readBeforeRecord + 1;
    if (idlenessRejects && match(row == 1 ? place : place + ", row " + row)) {
      rejected++;
      rejectedWhenIdle++;
      return;
    }
    Arrival arrival = timeline.arrive(place, position, time);
    if (!unmatched.isEmpty()
        && model.mayRejectAtClose(fields)
        && match(Timeline.placeAtClose(position))) {
      rejected++;
      allRejectedAtClose++;
      rejectedAtClose.merge(arrival.earliest, 1L, Long::sum);
    } else {
      model.read(fields, arrival).forEach(item -> stock.add(item, arrival));
      accepted++;
    }
  }

  @Override
  public void skipped() {
    skipped++;
  }

  @Override
  public void rejected(String place, String reason) {
    rejected++;
    if (!match(place)) {
      unlisted.add(place);
    }
  }

  private boolean match(String place) {
    boolean listed = unmatched.containsKey(place);
    unmatched.computeIfPresent(place, (unused, count) -> count > 1 ? count - 1 : null);
    return listed;
  }

  long read() {
    return accepted + skipped + rejected;
  }

  /** The rejected records that were not late by their partition's own times. */
  long rejectedWhenIdle() {
    return rejectedWhenIdle;
  }

  /** The samples of a window that were rejected when it closed; of any window, if they may move. */
  long rejectedAtClose(long window, boolean windowsAreCertain) {
    return windowsAreCertain ? rejectedAtClose.getOrDefault(window, 0L) : allRejectedAtClose;
  }

  /**
   * Checks the rejected output.
   *
   * @param due whether the rejection of the record at a place must have been published
   * @return how many bad records it does not have to hold yet
   */
  long checkRejected(Predicate<String> due) {
    unmatched.keySet().stream()
        .findFirst()
        .ifPresent(
            place -> {
              throw new Fault(
                  REJECTED,
                  Rejection.quote(place) + " is there twice, or is no bad record of the input");
            });
    unlisted.stream()
        .filter(due)
        .findFirst()
        .ifPresent(
            place -> {
              throw new Fault(REJECTED, "it lacks the bad record at " + place);
            });
    return unlisted.size();
  }

  /** The counts that the input alone gives, by their names in the summary. */
  Map<String, Long> counts() {
    Map<String, Long> counts = new LinkedHashMap<>();
    counts.put("read", read());
    counts.put("accepted", accepted);
    counts.put("skipped", skipped);
    counts.put("rejected", rejected);
    counts.put("late", timeline.late());
    return counts;
  }
}
