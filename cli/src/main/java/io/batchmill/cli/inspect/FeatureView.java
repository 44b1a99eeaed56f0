package io.batchmill.cli.inspect;

import com.fasterxml.jackson.databind.JsonNode;
import io.batchmill.batch.Safetensors;
import io.batchmill.batch.Tensor;
import io.batchmill.cli.report.ReportText;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Describes the features of a graph batch's nodes and edges. */
record FeatureView(Safetensors batch) {
  private static final String KNOWN = "x_known";
  private static final String KNOWN_BITS = "x_known_bits";

  /** Takes the name of the node at each position of {@code n_id}. */
  List<String> lines(IntFunction<String> nodeAt) {
    List<String> lines = new ArrayList<>();
    if (batch.tensors().containsKey(KNOWN_BITS)) {
      JsonNode widths = BatchView.json(batch, "feature_mirror").path("widths");
      lines.add(
          "mirrored features (%s) for %s of %s; the values are in the feed's features topic or file"
              .formatted(
                  widths
                      .propertyStream()
                      .map(each -> each.getValue() + " per " + each.getKey())
                      .collect(Collectors.joining(", ")),
                  ReportText.number(knownBits()),
                  ReportText.count(positionsOfMirrored(), "node")));
    }
    for (String suffix : suffixes()) {
      Tensor features = batch.tensor("x" + suffix);
      long[] known = batch.tensor(KNOWN + suffix).longs();
      lines.add(
          "x%s: %s for %s of %s"
              .formatted(
                  suffix,
                  ReportText.count(features.shape()[1], "feature"),
                  ReportText.number(Arrays.stream(known).sum()),
                  ReportText.count(known.length, "node")));
      int[] positions =
          positions(type -> suffix.isEmpty() || suffix.equals("." + type))
              .limit(BatchView.EXAMPLES)
              .toArray();
      for (int row = 0; row < positions.length; row++) {
        lines.add(
            "  "
                + nodeAt.apply(positions[row])
                + ": "
                + (known[row] == 0 ? "none" : BatchView.row(features, row)));
      }
    }
    Tensor ofEdges = batch.tensors().get("edge_attr");
    if (ofEdges != null && ofEdges.size() > 0) {
      lines.add(
          "edge_attr: "
              + ReportText.some(
                  ofEdges.shape()[0],
                  BatchView.EXAMPLES,
                  ", ",
                  edge -> BatchView.row(ofEdges, edge)));
    }
    return lines;
  }

  void addTo(SplitTotals totals) {
    if (batch.tensors().containsKey(KNOWN_BITS)) {
      totals.countFeatures(knownBits(), positionsOfMirrored());
    }
    for (String suffix : suffixes()) {
      long[] known = batch.tensor(KNOWN + suffix).longs();
      totals.countFeatures(Arrays.stream(known).sum(), known.length);
    }
  }

  /** What follows "x" in the name of each matrix of node features. */
  private List<String> suffixes() {
    return batch.tensors().keySet().stream()
        .filter(name -> name.equals(KNOWN) || name.startsWith(KNOWN + "."))
        .map(name -> name.substring(KNOWN.length()))
        .toList();
  }

  private long knownBits() {
    return Arrays.stream(batch.tensor(KNOWN_BITS).longs()).map(Long::bitCount).sum();
  }

  private long positionsOfMirrored() {
    return positions(BatchView.json(batch, "feature_mirror").path("widths")::has).count();
  }

  /** The positions of the nodes of some types; all, if there is only one type. */
  private IntStream positions(Predicate<String> isWanted) {
    long[] types = BatchView.longs(batch, "node_type");
    JsonNode names = BatchView.json(batch, "node_types");
    return IntStream.range(0, batch.tensor("n_id").size())
        .filter(
            position ->
                types.length == 0 || isWanted.test(names.path((int) types[position]).asText()));
  }
}
