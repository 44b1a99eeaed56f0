package io.batchmill.cli.inspect;

import io.batchmill.batch.Safetensors;
import io.batchmill.connectors.reader.BatchReader;
import io.batchmill.connectors.reader.TopicRecordReader;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.flink.api.common.time.Deadline;
import org.jspecify.annotations.Nullable;

/** Reads what a feed has put out so far, and prints its first batches and its totals. */
public final class Inspection {
  private Inspection() {}

  /** Spells out the first {@code show} batches of each split. */
  public static void print(FeedContents output, int show, PrintWriter out) {
    for (String place : output.places()) {
      List<Safetensors> shown = new ArrayList<>();
      SplitTotals totals = new SplitTotals();
      Safetensors last = null;
      long oldest = -1;
      boolean ended;
      boolean startIsDeleted;
      try (BatchReader reader = output.open(place)) {
        for (byte[] bytes = next(reader, place); bytes != null; bytes = next(reader, place)) {
          try {
            last = totals.add(bytes);
          } catch (RuntimeException e) {
            throw new IllegalStateException(
                "cannot read step " + reader.lastStep() + " of " + place + ": " + e.getMessage());
          }
          oldest = oldest < 0 ? reader.lastStep() : oldest;
          if (shown.size() < show) {
            shown.add(last);
          }
        }
        ended = reader.ended();
        startIsDeleted = reader.startIsDeleted();
      }
      // Read after the batches, so that it is at least as new as they are.
      DictionaryKeys names = last == null ? DictionaryKeys.none() : output.names(last);
      for (Safetensors batch : shown) {
        out.println(BatchDescription.of(batch, names));
        out.println();
      }
      out.println("Totals of " + place + (ended ? " (complete)" : " (so far)"));
      if (startIsDeleted) {
        out.println(
            "  Older batches have expired or were deleted; "
                + (oldest < 0 ? "none is left" : "the oldest one left is step " + oldest));
      }
      out.println(totals.describe(names).indent(2));
    }
    out.println(output.counts());
  }

  private static byte @Nullable [] next(BatchReader reader, String place) {
    Deadline deadline = Deadline.fromNow(TopicRecordReader.FETCH_TIMEOUT);
    while (!reader.caughtUp()) {
      Optional<byte[]> batch = reader.next(Duration.ZERO);
      if (batch.isPresent()) {
        return batch.get();
      } else if (deadline.isOverdue()) {
        throw new IllegalStateException("the broker has stopped delivering " + place);
      }
    }
    return null;
  }
}
