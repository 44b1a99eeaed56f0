package io.batchmill.cli.inspect;

import io.batchmill.batch.Safetensors;
import io.batchmill.cli.readback.FeedOutput;
import io.batchmill.connectors.reader.BatchReader;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Reads what a feed has put out so far, and prints its first batches and its totals. */
public final class Inspection {
  private Inspection() {}

  /** Describes the first {@code show} batches of each split. */
  public static void print(FeedContents output, int show, PrintWriter out) {
    for (String location : output.locations()) {
      List<Safetensors> shown = new ArrayList<>();
      SplitTotals totals = new SplitTotals();
      Safetensors last = null;
      long oldest = -1;
      boolean ended;
      boolean startIsDeleted;
      try (BatchReader reader = output.open(location)) {
        for (Optional<byte[]> bytes = FeedOutput.nextBatch(reader, location);
            bytes.isPresent();
            bytes = FeedOutput.nextBatch(reader, location)) {
          try {
            last = totals.add(bytes.get());
          } catch (RuntimeException e) {
            throw new IllegalStateException(
                "cannot read step "
                    + reader.lastStep()
                    + " of "
                    + location
                    + ": "
                    + e.getMessage());
          }
          oldest = oldest < 0 ? reader.lastStep() : oldest;
          if (shown.size() < show) {
            shown.add(last);
          }
        }
        ended = reader.ended();
        startIsDeleted = reader.startIsDeleted();
      }
      // The dictionary is read after the batches, so that it has their entries.
      DictionaryKeys dictionary = last == null ? DictionaryKeys.none() : output.dictionary(last);
      for (Safetensors batch : shown) {
        out.println(BatchDescription.of(batch, dictionary));
        out.println();
      }
      out.println("Totals of " + location + (ended ? " (complete)" : " (so far)"));
      if (startIsDeleted) {
        out.println(
            "  Older batches have expired or were deleted; "
                + (oldest < 0 ? "none is left" : "the oldest one left is step " + oldest));
      }
      out.println(totals.describe(dictionary).indent(2));
    }
    out.println(output.describeCounts());
  }
}
