package io.batchmill.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.batchmill.model.ModelGraph.InEdge;
import io.batchmill.model.ModelGraph.Node;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Checks one batch's subgraph: its layout, and that each node got the edges that it should. */
final class NeighbourCheck {
  private final ModelOptions options;
  private final DecodedBatch batch;
  private final Map<Node, List<InEdge>> inEdges;

  /** The adds of the batch's tick and relation that look like each target. */
  private final Map<DecodedBatch.Pair, List<Update>> added;

  /** What is hidden from the whole batch, unless each pair has a subgraph of its own. */
  private final ModelExclusion shared;

  NeighbourCheck(
      ModelOptions options,
      DecodedBatch batch,
      Map<Node, List<InEdge>> inEdges,
      Map<DecodedBatch.Pair, List<Update>> added) {
    this.options = options;
    this.batch = batch;
    this.inEdges = inEdges;
    this.added = added;
    this.shared = new ModelExclusion(options, batch.relation, batch.targets, batch.targets, added);
  }

  void run() {
    long[] nodeCounts = batch.longs("num_sampled_nodes");
    long[] edgeCounts = batch.longs("num_sampled_edges");
    assertThat(edgeCounts).hasSize(options.hops());
    assertThat(LongStream.of(nodeCounts).sum()).isEqualTo(batch.nodes.size());
    assertThat(LongStream.of(edgeCounts).sum()).isEqualTo(batch.edges.size());
    assertThat(
            IntStream.range(0, batch.nodes.size())
                .mapToObj(i -> List.of(batch.nodes.get(i), batch.subgraphs[i]))
                .distinct()
                .count())
        .as("distinct nodes")
        .isEqualTo(batch.nodes.size());
    assertThat(LongStream.of(batch.labelIndex).distinct().sorted().toArray())
        .as("the pairs' ends come first")
        .isEqualTo(LongStream.range(0, nodeCounts[0]).toArray());
    for (int i = 0; options.temporal() && i < batch.labelIndex.length; i++) {
      assertThat(batch.subgraphs[(int) batch.labelIndex[i]])
          .isEqualTo(i % (batch.labelIndex.length / 2));
    }
    int firstNode = 0;
    int firstEdge = 0;
    for (int hop = 0; hop < options.hops(); hop++) {
      int endNode = firstNode + (int) nodeCounts[hop];
      Map<Integer, List<DecodedBatch.Edge>> drawn = new HashMap<>();
      Set<Long> reached = new TreeSet<>();
      for (int e = firstEdge; e < firstEdge + edgeCounts[hop]; e++) {
        int to = (int) batch.edgeIndex[batch.edges.size() + e];
        require(
            to >= firstNode && to < endNode,
            "an edge of hop " + hop + " belongs to another hop's node",
            to);
        require(
            batch.subgraphs[to] == batch.subgraphs[(int) batch.edgeIndex[e]],
            "an edge joins two subgraphs",
            to);
        drawn.computeIfAbsent(to, node -> new ArrayList<>()).add(batch.edges.get(e));
        reached.add(batch.edgeIndex[e]);
      }
      assertThat(reached.stream().filter(node -> node >= endNode).toList())
          .as("the nodes that a hop reaches first")
          .isEqualTo(LongStream.range(endNode, endNode + nodeCounts[hop + 1]).boxed().toList());
      for (int node = firstNode; node < endNode; node++) {
        checkNode(node, hop, drawn.getOrDefault(node, List.of()));
      }
      firstNode = endNode;
      firstEdge += (int) edgeCounts[hop];
    }
  }

  private void checkNode(int position, int hop, List<DecodedBatch.Edge> drawn) {
    Node node = batch.nodes.get(position);
    int subgraph = (int) batch.subgraphs[position];
    Long before = batch.pair(subgraph).time();
    ModelExclusion exclusion =
        options.temporal()
            ? new ModelExclusion(
                options,
                batch.relation,
                List.of(batch.pair(subgraph)),
                List.of(batch.targetOfPair.get(subgraph)),
                added)
            : shared;
    Map<String, List<InEdge>> visible = new HashMap<>();
    for (InEdge in : inEdges.getOrDefault(node, List.of())) {
      boolean inTime =
          before == null
              ? in.edge().deletedAt == Long.MAX_VALUE
              : in.edge().add.time() < before && in.edge().deletedAt >= before;
      if (inTime
          && !exclusion.certainlyHides(node, in)
          && (in.edge().weight > 0 || !options.is("strategy", "uniform", "weighted"))) {
        visible
            .computeIfAbsent(options.fanoutGroup(in.relation()), group -> new ArrayList<>())
            .add(in);
      }
    }
    Map<String, List<DecodedBatch.Edge>> shown =
        drawn.stream().collect(Collectors.groupingBy(edge -> options.fanoutGroup(edge.relation())));
    require(
        visible.keySet().containsAll(shown.keySet()),
        "it has edges where none is visible",
        position);
    visible.forEach(
        (group, edges) ->
            checkDraw(
                position,
                options.fanout(group, hop),
                edges,
                exclusion.maxAlsoHidden(node, edges),
                shown.getOrDefault(group, List.of())));
  }

  private void checkDraw(
      int position,
      int fanout,
      List<InEdge> visible,
      long maybeHidden,
      List<DecodedBatch.Edge> shown) {
    require(
        shown.size() <= Math.min(fanout, visible.size())
            && shown.size() >= Math.min(fanout, visible.size() - maybeHidden),
        "it has " + shown.size() + " of " + visible.size() + " edges at fanout " + fanout,
        position);
    List<InEdge> allowed = new ArrayList<>(visible);
    if (options.is("strategy", "uniform", "recent") && maybeHidden == 0) {
      allowed.sort(Comparator.comparingLong(in -> in.edge().add.time()));
      allowed = allowed.subList(allowed.size() - shown.size(), allowed.size());
    }
    Map<DecodedBatch.Edge, Long> left = GraphModel.counted(allowed.stream().map(this::asShown));
    for (DecodedBatch.Edge edge : shown) {
      if (left.merge(edge, -1L, Long::sum) < 0) {
        require(false, "it should not have " + edge, position);
      }
    }
  }

  private DecodedBatch.Edge asShown(InEdge in) {
    Update add = in.edge().add;
    return new DecodedBatch.Edge(
        in.neighbour(),
        in.relation(),
        options.hasEdgeField("id") ? add.edgeId() : null,
        options.hasEdgeField("weight") ? in.edge().weight : null,
        options.hasEdgeField("time") ? add.time() : null);
  }

  private void require(boolean holds, String problem, int position) {
    if (!holds) {
      throw new AssertionError(batch.nodes.get(position) + ": " + problem + ", in " + batch);
    }
  }
}
