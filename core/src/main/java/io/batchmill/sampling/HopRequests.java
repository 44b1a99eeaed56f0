package io.batchmill.sampling;

import io.batchmill.adjacency.EdgeField;
import io.batchmill.columnar.Column;
import io.batchmill.columnar.ListColumn;
import io.batchmill.graph.Fanouts;
import io.batchmill.graph.GraphSchema;
import io.batchmill.graph.GraphSettings;
import io.batchmill.kernel.HopRequest;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Puts the hops of a feed into the flat terms of a device. */
final class HopRequests {
  private final GraphSettings graph;
  private final HopEdgeSets edgeSets;
  private final HopRequest.HiddenBy hiddenBy;

  /** The fields that kernels read, and that are therefore kept on the device. */
  private final Set<EdgeField> resident = EnumSet.of(EdgeField.NEIGHBOUR, EdgeField.RELATION);

  HopRequests(GraphSettings graph) {
    this.graph = graph;
    this.edgeSets = new HopEdgeSets(graph);
    this.hiddenBy = TargetExclusion.hiddenBy(graph);
    resident.addAll(graph.edgeFields());
    if (hiddenBy != HopRequest.HiddenBy.NEIGHBOUR) {
      resident.add(EdgeField.ID);
    }
  }

  /** Returns the fields that a batch has for each edge, besides the neighbour. */
  List<EdgeField> fields(int relationCount) {
    return Arrays.stream(EdgeField.values())
        .filter(
            field ->
                graph.edgeFields().contains(field)
                    || (field == EdgeField.RELATION && relationCount > 1))
        .toList();
  }

  /** Asks for all hops of subgraphs that have their seed nodes. */
  HopRequest allHops(
      List<PartialSubgraph> subgraphs,
      List<NeighbourSamplingStep> hops,
      List<EdgeField> fields,
      GraphView view) {
    GraphSchema schema = graph.schema();
    int types = schema.nodeTypes().size();
    return new HopRequest(
        IntStream.range(0, types)
            .mapToObj(
                type ->
                    edgeSets.ofType(type).mapToObj(number -> edgeSet(number, hops, view)).toList())
            .toList(),
        hops.size(),
        true,
        IntStream.range(0, types == 1 ? 0 : schema.declared().size() * types)
            .map(at -> schema.otherType(at / types, at % types))
            .toArray(),
        hiddenBy,
        fields.stream().mapToInt(EdgeField::flatColumn).toArray(),
        subgraphs.stream().map(subgraph -> seeds(subgraph, hops)).toList());
  }

  private HopRequest.Batch seeds(PartialSubgraph subgraph, List<NeighbourSamplingStep> hops) {
    SubgraphLayer seeds = subgraph.layers().get(0);
    return batch(
        seeds.nodes(),
        seeds.types(),
        hops.get(0).hiddenInSharedSubgraph(subgraph, Column.range(0, seeds.nodes().length)),
        PartialSubgraph.relation(subgraph.planned()),
        hops.stream()
            .mapToLong(hop -> SamplingRequest.batchKey(subgraph.planned(), hop.name()))
            .toArray());
  }

  /**
   * Asks for the rows of one hop's requests. Each row counts as a node whose type is its edge set.
   */
  HopRequest oneHop(
      List<SamplingRequest> requests,
      NeighbourSamplingStep hop,
      List<EdgeField> fields,
      GraphView view) {
    int[] numbers =
        IntStream.range(0, graph.schema().nodeTypes().size())
            .flatMap(edgeSets::ofType)
            .sorted()
            .toArray();
    return new HopRequest(
        Arrays.stream(numbers)
            .mapToObj(number -> List.of(edgeSet(number, List.of(hop), view)))
            .toList(),
        1,
        false,
        new int[0],
        hiddenBy,
        fields.stream().mapToInt(EdgeField::flatColumn).toArray(),
        requests.stream()
            .map(
                request ->
                    batch(
                        request.nodes().toLongs(),
                        request.edgeSets().map(number -> Arrays.binarySearch(numbers, number)),
                        request.hidden(),
                        request.relation(),
                        new long[] {request.batchKey()}))
            .toList());
  }

  private HopRequest.Batch batch(
      long[] nodes, Column types, ListColumn hidden, int relation, long[] keys) {
    return new HopRequest.Batch(
        nodes,
        types.toInts(),
        hidden.starts(),
        hidden.values().toLongs(),
        relation,
        graph.schema().reverse(relation),
        keys);
  }

  private HopRequest.EdgeSet edgeSet(int number, List<NeighbourSamplingStep> hops, GraphView view) {
    return new HopRequest.EdgeSet(
        number,
        hops.stream()
            .mapToInt(hop -> edgeSets.fanout(number, hop.hop()))
            .map(fanout -> fanout == Fanouts.ALL ? Integer.MAX_VALUE : fanout)
            .toArray(),
        view.snapshot()
            .flatten(
                number, resident, graph.visibility() == GraphSettings.Visibility.BEFORE_WINDOW));
  }
}
