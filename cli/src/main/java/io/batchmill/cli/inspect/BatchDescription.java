package io.batchmill.cli.inspect;

import io.batchmill.batch.Safetensors;
import io.batchmill.batch.Tensor;
import io.batchmill.cli.report.ReportText;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Describes a batch in a few lines that a person can read. */
public final class BatchDescription {
  private BatchDescription() {}

  /** The lines, without a final line break. */
  public static String of(Safetensors batch, DictionaryKeys dictionary) {
    List<String> lines = new ArrayList<>();
    lines.add(heading(batch));
    batch.tensors().forEach((name, tensor) -> lines.add("  " + tensor(name, tensor)));
    BatchView.of(batch).lines(dictionary).forEach(line -> lines.add("  " + line));
    return ReportText.printable(lines);
  }

  private static String heading(Safetensors batch) {
    Instant start = Instant.ofEpochMilli(Long.parseLong(batch.metadata("window_start")));
    Instant end = Instant.ofEpochMilli(Long.parseLong(batch.metadata("window_end")));
    return "%s (%s): %s step %s, epoch %s, %s"
        .formatted(
            batch.metadata("feed"),
            batch.metadata("kind"),
            batch.metadata("split"),
            batch.metadata("step"),
            batch.metadata("epoch"),
            start.equals(end) ? "whole input" : "window " + start + " to " + end);
  }

  private static String tensor(String name, Tensor tensor) {
    return "%-18s %-3s %s".formatted(name, tensor.type(), Arrays.toString(tensor.shape()));
  }
}
