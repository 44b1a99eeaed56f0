package io.batchmill.cli.inspect;

import com.fasterxml.jackson.databind.JsonNode;
import io.batchmill.batch.CscLayout;
import io.batchmill.batch.Safetensors;
import io.batchmill.batch.Tensor;
import io.batchmill.cli.report.ReportText;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Describes a graph batch by its first targets, negatives, features and sampled neighbours. */
final class GraphView implements BatchView {
  private final Safetensors batch;
  private final long[] nodeIds;
  private final long[] nodeTypes;
  private final JsonNode typeNames;
  private final long[] edgesPerHop;
  private final String task;

  /** The classes or numbers that the targets have as labels; null for links and for inference. */
  private final @Nullable Tensor labels;

  private final int pairs;
  private final int targets;

  GraphView(Safetensors batch) {
    this.batch = batch;
    this.nodeIds = batch.tensor("n_id").longs();
    this.nodeTypes = BatchView.longs(batch, "node_type");
    this.typeNames = BatchView.json(batch, "node_types");
    this.edgesPerHop = BatchView.longs(batch, "num_sampled_edges");
    this.task = batch.metadata().getOrDefault("task", "link");
    this.labels =
        task.equals("link") ? null : batch.tensors().get(task.equals("node") ? "y" : "edge_label");
    this.pairs =
        task.equals("node")
            ? Integer.parseInt(batch.metadata("batch_size"))
            : batch.tensor("edge_label_index").size() / 2;
    this.targets =
        batch.tensors().containsKey("target_id")
            ? batch.tensor("target_id").size()
            : pairs - zeroLabels(pairs);
  }

  /** How many of the first pairs are negatives, whether given or drawn. */
  private int zeroLabels(int count) {
    if (!task.equals("link") || !batch.tensors().containsKey("edge_label")) {
      return 0;
    }
    float[] values = batch.tensor("edge_label").floats();
    return (int) IntStream.range(0, count).filter(pair -> values[pair] == 0).count();
  }

  @Override
  public List<String> lines(DictionaryKeys dictionary) {
    List<String> lines = new ArrayList<>(targetLines(dictionary));
    int negatives = pairs - targets;
    if (negatives > 0) {
      lines.add(
          ReportText.count(negatives, "negative")
              + ": "
              + ReportText.some(negatives, EXAMPLES, ", ", i -> pair(targets + i, dictionary)));
    }
    lines.addAll(new FeatureView(batch).lines(position -> node(position, dictionary)));
    int start = 0;
    for (int hop = 0; hop < edgesPerHop.length; hop++) {
      lines.add("hop " + (hop + 1) + ": " + ReportText.count(edgesPerHop[hop], "edge"));
      int end = start + (int) edgesPerHop[hop];
      lines.addAll(neighbourhoods(start, end, dictionary));
      start = end;
    }
    return lines;
  }

  private List<String> targetLines(DictionaryKeys dictionary) {
    String heading =
        "%s of '%s'"
            .formatted(
                ReportText.count(targets, "target"),
                batch.metadata(task.equals("node") ? "target_type" : "relation"));
    if (!batch.tensors().containsKey("target_id")) {
      return List.of(
          heading + ": " + ReportText.some(targets, EXAMPLES, ", ", i -> pair(i, dictionary)));
    }
    if (labels != null) {
      SplitTotals own = new SplitTotals();
      own.countLabels(labels);
      heading += ": " + own.describeLabels(dictionary);
    } else if (zeroLabels(targets) > 0) {
      heading += ", with " + ReportText.count(zeroLabels(targets), "given negative");
    }
    List<String> lines = new ArrayList<>(List.of(heading));
    for (int target = 0; target < Math.min(targets, EXAMPLES); target++) {
      lines.add("  " + target(target, dictionary));
    }
    return lines;
  }

  private String target(int target, DictionaryKeys dictionary) {
    String line = task.equals("node") ? node(target, dictionary) : pair(target, dictionary);
    if (labels != null) {
      line += ": " + BatchView.label(labels, target, dictionary);
    } else if (zeroLabels(target + 1) > zeroLabels(target)) {
      line += ": no link";
    }
    line += ", id " + batch.tensor("target_id").integer(target);
    Tensor times = batch.tensors().get(task.equals("node") ? "target_time" : "edge_label_time");
    if (times != null) {
      line += ", as of " + Instant.ofEpochMilli(times.integer(target));
    }
    Tensor features = batch.tensors().get("edge_label_attr");
    return features == null ? line : line + ", features " + BatchView.row(features, target);
  }

  private String pair(int pair, DictionaryKeys dictionary) {
    Tensor ends = batch.tensor("edge_label_index");
    return node(ends.integer(pair), dictionary)
        + " -> "
        + node(ends.integer(pairs + pair), dictionary);
  }

  /** The first few nodes that these edges were sampled for, each with its neighbours. */
  private List<String> neighbourhoods(int start, int end, DictionaryKeys dictionary) {
    long[] index = CscLayout.expand(batch).tensor("edge_index").longs();
    long[] relations = BatchView.longs(batch, "edge_type");
    Map<Long, List<String>> neighbours = new LinkedHashMap<>();
    for (int edge = start; edge < end; edge++) {
      long centre = index[index.length / 2 + edge];
      if (neighbours.size() < EXAMPLES || neighbours.containsKey(centre)) {
        String relation =
            relations.length == 0 ? "" : " (" + dictionary.name("relation", relations[edge]) + ")";
        neighbours
            .computeIfAbsent(centre, unused -> new ArrayList<>())
            .add(node(index[edge], dictionary) + relation);
      }
    }
    List<String> lines = new ArrayList<>();
    neighbours.forEach(
        (centre, from) ->
            lines.add(
                "  "
                    + node(centre, dictionary)
                    + " <- "
                    + ReportText.some(from.size(), 10, ", ", from::get)));
    return lines;
  }

  private String node(long position, DictionaryKeys dictionary) {
    long id = nodeIds[(int) position];
    if (nodeTypes.length == 0) {
      String only =
          batch.metadata().getOrDefault(task.equals("node") ? "target_type" : "src_type", "node");
      return dictionary.name("node:" + only, id);
    }
    String type = typeNames.path((int) nodeTypes[(int) position]).asText();
    return type + ":" + dictionary.name("node:" + type, id);
  }

  @Override
  public void addTo(SplitTotals totals) {
    totals.count("target", targets);
    if (task.equals("link")) {
      totals.count("negative", pairs - targets);
    }
    if (zeroLabels(targets) > 0) {
      totals.count("given negative", zeroLabels(targets));
    }
    totals.count("sampled node", nodeIds.length);
    totals.count("sampled edge", Arrays.stream(edgesPerHop).sum());
    new FeatureView(batch).addTo(totals);
    if (!task.equals("node")) {
      totals.countRelation(batch.metadata("relation"), targets);
    }
    if (labels != null) {
      totals.countLabels(labels);
    }
  }
}
