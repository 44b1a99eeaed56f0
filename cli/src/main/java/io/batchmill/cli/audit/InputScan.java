package io.batchmill.cli.audit;

import io.batchmill.cli.audit.model.Arrival;
import io.batchmill.cli.audit.model.FeedModel;
import io.batchmill.cli.audit.model.Timeline;
import io.batchmill.cli.audit.output.Findings;
import io.batchmill.connectors.source.ScanListener;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/** Hands each input record to the model or to the check of rejections, and counts them. */
final class InputScan implements ScanListener {
  private final FeedModel model;
  private final RejectedOutputCheck rejectedOutput;

  /** Under {@code late: reject}, an idle partition can make any good record late. */
  private final boolean idlenessRejects;

  private final Map<Long, Long> rejectedAtCloseByWindow = new HashMap<>();
  private long rejectedAtClose;
  private long rejectedWhenIdle;
  private long accepted;
  private long skipped;
  private long rejected;
  private long readBeforeRecord;

  InputScan(FeedModel model, RejectedOutputCheck rejectedOutput, boolean idlenessRejects) {
    this.model = model;
    this.rejectedOutput = rejectedOutput;
    this.idlenessRejects = idlenessRejects;
  }

  @Override
  public void parsed(Fields fields) {
    readBeforeRecord = read();
  }

  @Override
  public void accepted(String place, long position, long time, Fields fields) throws Rejection {
    long row = read() - readBeforeRecord + 1;
    if (idlenessRejects && rejectedOutput.match(row == 1 ? place : place + ", row " + row)) {
      rejected++;
      rejectedWhenIdle++;
      return;
    }
    Arrival arrival = model.timeline.add(place, position, time);
    if (rejectedOutput.hasUnmatched()
        && model.mayRejectAtClose(fields)
        && rejectedOutput.match(Timeline.placeAtClose(position))) {
      rejected++;
      rejectedAtClose++;
      rejectedAtCloseByWindow.merge(arrival.earliestTick, 1L, Long::sum);
    } else {
      model.read(fields, arrival);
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
    rejectedOutput.expect(place);
  }

  long read() {
    return accepted + skipped + rejected;
  }

  /** The most samples that can have been rejected when this window closed. */
  long rejectedAtClose(long window, boolean windowsAreCertain) {
    return windowsAreCertain ? rejectedAtCloseByWindow.getOrDefault(window, 0L) : rejectedAtClose;
  }

  /** The counts that follow from the input alone, by their names in {@code summary.json}. */
  Map<String, Long> counts() {
    Map<String, Long> counts = new LinkedHashMap<>();
    counts.put("read", read());
    counts.put("accepted", accepted);
    counts.put("skipped", skipped);
    counts.put("rejected", rejected);
    counts.put("late", model.timeline.late());
    return counts;
  }

  void reportCounts(Findings findings) {
    findings.checked(
        "input: read %,d, accepted %,d, skipped %,d, rejected %,d, late %,d",
        read(), accepted, skipped, rejected, model.timeline.late());
  }

  void reportIdleness(Findings findings) {
    if (rejectedWhenIdle > 0) {
      findings.notChecked(
          "that idleness had made %,d of the rejected records late", rejectedWhenIdle);
    }
    if (model.timeline.uncertain() > 0) {
      findings.notChecked(
          "the exact window and pane of %,d records, which idleness may have moved; any possible one passed",
          model.timeline.uncertain());
    }
  }
}
