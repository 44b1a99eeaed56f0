package io.batchmill.cli.audit;

import io.batchmill.cli.audit.model.Arrival;
import io.batchmill.cli.audit.model.FeedModel;
import io.batchmill.cli.audit.output.Findings;
import io.batchmill.cli.audit.output.SideRecords;
import io.batchmill.connectors.source.InputConnector;
import io.batchmill.connectors.source.ScanListener;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/** Hands each record of one input to the model or to the check of rejections, and counts them. */
final class InputScan implements ScanListener {
  private final FeedModel model;
  private final RejectedOutputCheck rejectedOutput;

  private final InputConnector input;

  /**
   * Under {@code late: reject} or with a {@code history}, idleness can get a good record rejected.
   */
  private final boolean idlenessRejects;

  private final Map<Long, Long> rejectedAtCloseByWindow = new HashMap<>();
  private long rejectedAtClose;
  private long rejectedWhenIdle;
  private long accepted;
  private long skipped;
  private long rejected;
  private long late;
  private long readBeforeRecord;

  InputScan(
      InputConnector input,
      FeedModel model,
      RejectedOutputCheck rejectedOutput,
      boolean idlenessRejects) {
    this.input = input;
    this.model = model;
    this.rejectedOutput = rejectedOutput;
    this.idlenessRejects = idlenessRejects;
  }

  void run() throws IOException {
    input.scan(this);
    if (idlenessRejects && model.rejectsMovedRecords(input.definition())) {
      // The job may reject a moved record before it finds the reason to skip it.
      rejectedWhenIdle += rejectedOutput.matchAny(inInput(""), skipped);
    }
  }

  private String inInput(String place) {
    return SideRecords.place(input.definition(), place);
  }

  @Override
  public void parsed(Fields fields) {
    readBeforeRecord = read();
  }

  @Override
  public void accepted(String place, long position, long time, Fields fields) throws Rejection {
    long row = read() - readBeforeRecord + 1;
    if (idlenessRejects
        && rejectedOutput.match(inInput(row == 1 ? place : place + ", row " + row))) {
      rejected++;
      rejectedWhenIdle++;
      return;
    }
    long lateBefore = model.timeline.late();
    Arrival arrival = model.timeline.add(input, place, position, time);
    late += model.timeline.late() - lateBefore;
    if (rejectedOutput.hasUnmatched()
        && model.mayRejectAtClose(fields, arrival)
        && rejectedOutput.match(inInput(model.timeline.placeAtClose(arrival)))) {
      model.rejectedAtClose(fields, arrival);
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
    rejectedOutput.expect(inInput(place), !input.topics().isEmpty() && place.contains("@"));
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
    counts.put("late", late);
    return counts;
  }

  void reportCounts(Findings findings) {
    findings.checked(
        "%s: read %,d, accepted %,d, skipped %,d, rejected %,d, late %,d",
        input.definition().key(), read(), accepted, skipped, rejected, late);
  }

  void reportIdleness(Findings findings) {
    if (rejectedWhenIdle > 0) {
      findings.notChecked(
          "that idleness had made %,d of the rejected records late", rejectedWhenIdle);
    }
  }
}
