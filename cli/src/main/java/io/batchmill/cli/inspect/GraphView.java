package io.batchmill.cli.inspect;

import com.fasterxml.jackson.databind.JsonNode;
import io.batchmill.batch.Safetensors;
import io.batchmill.cli.report.ReportText;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Describes a graph batch by its first targets, negatives and sampled neighbours. */
final class GraphView implements BatchView {
  private final Safetensors batch;
  private final long[] nodeIds;
  private final long[] nodeTypes;
  private final JsonNode typeNames;
  private final long[] edgesPerHop;
  private final int pairs;
  private final int targets;

  GraphView(Safetensors batch) {
    this.batch = batch;
    this.nodeIds = batch.tensor("n_id").longs();
    this.nodeTypes = BatchView.longs(batch, "node_type");
    this.typeNames = BatchView.json(batch, "node_types");
    this.edgesPerHop = BatchView.longs(batch, "num_sampled_edges");
    float[] labels = batch.tensor("edge_label").floats();
    this.pairs = labels.length;
    this.targets = (int) IntStream.range(0, pairs).filter(pair -> labels[pair] > 0).count();
  }

  @Override
  public List<String> lines(DictionaryKeys dictionary) {
    List<String> lines = new ArrayList<>();
    long[] ends = batch.tensor("edge_label_index").longs();
    IntFunction<String> pair =
        i -> node(ends[i], dictionary) + " -> " + node(ends[pairs + i], dictionary);
    lines.add(
        "%s of '%s': %s"
            .formatted(
                ReportText.count(targets, "target"),
                batch.metadata("relation"),
                ReportText.some(targets, EXAMPLES, ", ", pair)));
    int negatives = pairs - targets;
    if (negatives > 0) {
      lines.add(
          ReportText.count(negatives, "negative")
              + ": "
              + ReportText.some(negatives, EXAMPLES, ", ", i -> pair.apply(targets + i)));
    }
    int start = 0;
    for (int hop = 0; hop < edgesPerHop.length; hop++) {
      lines.add("hop " + (hop + 1) + ": " + ReportText.count(edgesPerHop[hop], "edge"));
      int end = start + (int) edgesPerHop[hop];
      lines.addAll(neighbourhoods(start, end, dictionary));
      start = end;
    }
    return lines;
  }

  /** The first few nodes that these edges were sampled for, each with its neighbours. */
  private List<String> neighbourhoods(int start, int end, DictionaryKeys dictionary) {
    long[] index = batch.tensor("edge_index").longs();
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
      return dictionary.name("node:" + batch.metadata().getOrDefault("src_type", "node"), id);
    }
    String type = typeNames.path((int) nodeTypes[(int) position]).asText();
    return type + ":" + dictionary.name("node:" + type, id);
  }

  @Override
  public void addTo(SplitTotals totals) {
    totals.count("target", targets);
    totals.count("negative", pairs - targets);
    totals.count("sampled node", nodeIds.length);
    totals.count("sampled edge", Arrays.stream(edgesPerHop).sum());
    totals.countRelation(batch.metadata("relation"), targets);
  }
}
