package io.batchmill.sampling;

import io.batchmill.adjacency.EdgeField;
import io.batchmill.adjacency.Neighbourhoods;
import io.batchmill.adjacency.Rules;
import io.batchmill.adjacency.Updates;
import io.batchmill.feed.Evidence;
import io.batchmill.feed.Tally;
import io.batchmill.graph.Edges;
import io.batchmill.graph.Fanouts;
import io.batchmill.graph.GraphFeed;
import io.batchmill.graph.GraphSettings;
import io.batchmill.graph.Schema;
import io.batchmill.input.Limit;
import io.batchmill.kernel.Kernels;
import io.batchmill.window.Rows;
import io.batchmill.wire.Column;
import io.batchmill.wire.Ragged;
import io.batchmill.wire.Table;
import java.util.EnumSet;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** One hop: draws in-edges for the nodes that the layer before reached first. */
record HopRound(GraphFeed feed, int hop) implements Round {
  @Override
  public String name() {
    return "hop-" + (hop + 1);
  }

  @Override
  public String description() {
    return "Holds a copy of the graph's in-edges, and draws neighbours without the targets";
  }

  @Override
  public Rules rules() {
    GraphSettings graph = feed.graph();
    Set<EdgeField> kept =
        EnumSet.of(EdgeField.NEIGHBOUR, EdgeField.RELATION, EdgeField.ID, EdgeField.WEIGHT);
    if (graph.edgeFields().contains(EdgeField.TIME)
        || graph.retention() != Rules.FOREVER
        || graph.isTemporal()
        || graph.strategy() == GraphSettings.Strategy.RECENT) {
      kept.add(EdgeField.TIME);
    }
    return new Rules(
        feed.settings().windows(), graph.duplicates(), graph.retention(), graph.isTemporal(), kept);
  }

  /**
   * The training edges, as in-edges of their destination and, where they are mirrored, of their
   * source.
   */
  @Override
  public Updates updates(Table all) {
    Schema schema = feed.graph().schema();
    HopLanes lanes = new HopLanes(feed.graph());
    int train = feed.settings().splits().train();
    Table edges = all.where(Rows.SPLIT, split -> split == train);
    Column relations = edges.column(Edges.RELATION);
    Column src = edges.column(Edges.SRC);
    Column dst = edges.column(Edges.DST);
    boolean undirected = feed.graph().undirected();
    return EdgeViews.bothWays(
        EdgeViews.view(
            edges,
            Edges.DST,
            Edges.SRC,
            relations,
            relations.map(relation -> lanes.lane(relation, schema.dstType(relation)))),
        () ->
            EdgeViews.view(
                edges,
                Edges.SRC,
                Edges.DST,
                relations.map(schema::mirror),
                relations.map(
                    relation -> lanes.lane(schema.mirror(relation), schema.srcType(relation)))),
        row ->
            schema.reverse(relations.getInt(row)) != Schema.NONE
                || (undirected
                    && (src.get(row) != dst.get(row)
                        || !schema.staysInType(relations.getInt(row)))));
  }

  @Override
  public long asOf(long tick) {
    return feed.graph().visibility() == GraphSettings.Visibility.BEFORE_WINDOW
        ? feed.settings().windows().start(tick) - 1
        : tick;
  }

  @Override
  public Query ask(Draft unseeded) {
    GraphSettings graph = feed.graph();
    Draft draft = unseeded.seeded(graph);
    Layer frontier = draft.layers().get(hop);
    int firstPosition =
        draft.layers().subList(0, hop).stream().mapToInt(layer -> layer.nodes().length).sum();
    Table rows =
        new HopLanes(graph)
            .expand(
                Table.of(
                    frontier.types(),
                    Column.of(frontier.nodes()),
                    frontier.subgraphs(),
                    Column.counting(firstPosition, frontier.nodes().length)),
                hop);
    Column types = rows.column(0);
    Column nodes = rows.column(1);
    Column subgraphs = rows.column(2);
    Column origins = rows.column(3);
    Column lanes = rows.column(4);
    Column times = draft.targets().column(Rows.TIME);
    Column limits =
        graph.isTemporal()
            ? Column.of(rows.size(), row -> times.get(draft.targetOf(subgraphs.getInt(row))))
            : Column.constant(rows.size(), 0);
    Ragged hidden;
    if (graph.exclude() == GraphSettings.Exclude.NONE || (hop > 0 && !graph.isTemporal())) {
      // In a shared subgraph, the targets' ends are all expanded in the first hop.
      hidden = Ragged.empty(rows.size());
    } else if (graph.isTemporal()) {
      hidden = Exclusion.hiddenByOwnPair(graph, draft, nodes, types, subgraphs);
    } else {
      hidden = Exclusion.hiddenByAllTargets(graph, draft, nodes, types);
    }
    return Query.of(
        draft.ticket(),
        name(),
        Column.constant(rows.size(), 0),
        origins,
        nodes,
        lanes,
        subgraphs,
        limits,
        hidden);
  }

  @Override
  public int mostDrawsPerRow() {
    GraphSettings graph = feed.graph();
    IntSummaryStatistics fanouts =
        graph.fanouts().lists().stream().mapToInt(list -> list.get(hop)).summaryStatistics();
    return graph.drawsByRank() && fanouts.getMin() != Fanouts.ALL ? fanouts.getMax() : 0;
  }

  @Override
  public Answer answer(Query query, Neighbourhoods near, Kernels kernels) {
    GraphSettings graph = feed.graph();
    HopLanes lanes = new HopLanes(graph);

    Column fanouts = query.lanes().map(lane -> lanes.fanout(lane, hop));
    int[] wanted = new int[query.size()];
    for (int row = 0; row < wanted.length; row++) {
      int fanout = fanouts.getInt(row);
      wanted[row] = fanout == Fanouts.ALL ? near.degree(row) : Math.min(fanout, near.degree(row));
    }
    Exclusion exclusion = new Exclusion(graph, query, kernels);
    Drawn drawn =
        graph.drawsByRank()
            ? new UniformDraw(near, wanted, query.keys(), exclusion, kernels).draw()
            : new ScanningDraw(graph, query, near, wanted, exclusion).draw();
    Neighbourhoods.Picks picks = near.pickInAll(drawn.starts(), drawn.ranks());
    return query.answer(
        drawn.starts(),
        EdgeField.table(
            field -> {
              boolean needed =
                  field == EdgeField.NEIGHBOUR
                      || graph.edgeFields().contains(field)
                      || (field == EdgeField.RELATION && query.relations() > 1);
              return needed ? Column.of(picks.read(field)) : Column.constant(picks.size(), 0);
            }),
        exclusion.excluded());
  }

  @Override
  public Draft absorb(Draft unseeded, Answer answer, Tally tally) {
    Draft draft = unseeded.seeded(feed.graph());
    int[] to = answer.edgeOrigins();
    tally.add("sampled_edges", to.length);
    tally.add(Evidence.batchesOfHop(hop), 1);
    tally.add(Evidence.edgesOfHop(hop), to.length);
    tally.add("excluded_edges", answer.excluded());
    Limit.BATCH_EDGES.check(
        to.length + draft.layers().stream().skip(1).mapToLong(layer -> layer.to().length).sum());
    Table fields =
        EdgeField.table(
            field ->
                field == EdgeField.NEIGHBOUR
                    ? Column.constant(to.length, 0)
                    : field.in(answer.edges()));
    boolean plain = feed.graph().schema().nodeTypes().size() == 1 && !feed.graph().isTemporal();
    Optional<Layer> close =
        plain
            ? CloseNumbering.layer(draft.layers(), answer.neighbours(), to, fields)
            : Optional.empty();
    return draft.with(
        close.orElseGet(() -> hashedLayer(draft.layers(), answer.neighbours(), to, fields)));
  }

  private Layer hashedLayer(List<Layer> layers, Column neighbours, int[] to, Table fields) {
    Schema schema = feed.graph().schema();
    Column relations = EdgeField.RELATION.in(fields);
    NodeNumbering nodes = new NodeNumbering(layers, neighbours.size());
    int[] from = new int[to.length];
    boolean oneType = schema.nodeTypes().size() == 1;
    for (int edge = 0; edge < from.length; edge++) {
      int type = oneType ? 0 : schema.otherType(relations.getInt(edge), nodes.type(to[edge]));
      from[edge] = nodes.position(neighbours.get(edge), type, nodes.subgraph(to[edge]));
    }
    return nodes.layer(from, to, fields);
  }
}
