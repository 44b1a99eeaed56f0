package io.batchmill.cli.audit;

import static java.util.Objects.requireNonNullElse;

import io.batchmill.graph.GraphFeed;
import io.batchmill.graph.GraphSchema;
import io.batchmill.graph.GraphSettings;
import io.batchmill.input.Fields;
import io.batchmill.input.Numbers;
import io.batchmill.input.Rejection;
import io.batchmill.options.OptionReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import java.util.stream.IntStream;

/** Targets are compared by their relation and ends, and by their time where batches show it. */
final class GraphModel implements Model {
  /** Nodes and relations have numbers of the audit's own. */
  record Target(int relation, int src, int dst, long time) {}

  /** Two nodes either way round, which is what splits go by. */
  record Ends(int low, int high) {
    static Ends of(int one, int other) {
      return new Ends(Math.min(one, other), Math.max(one, other));
    }
  }

  private record Node(int type, String name) {}

  final GraphSettings graph;
  final GraphRules rules;
  final EdgeHistory history;
  private final GraphFeed feed;
  private final GraphSchema schema;
  private final Lexicon dictionary;
  private final Map<String, Integer> relations = new HashMap<>();
  private final Map<Node, Integer> numbers = new HashMap<>();
  private final List<Node> nodes = new ArrayList<>();

  /** The ids that adds have in place of their positions, where {@code exclude} needs them. */
  private final Map<Arrival, Long> givenIds = new HashMap<>();

  GraphModel(GraphFeed feed, Lexicon dictionary, OptionReader keys) {
    this.feed = feed;
    this.graph = feed.graph();
    this.schema = graph.schema();
    this.dictionary = dictionary;
    this.rules = GraphRules.of(feed, keys);
    this.history = new EdgeHistory(rules);
    schema.declared().forEach(relation -> relation(relation.name()));
  }

  @Override
  public String noun() {
    return "target";
  }

  @Override
  public List<Item> read(Fields fields, Arrival arrival) throws Rejection {
    String name = fields.text("relation");
    boolean onlyOne =
        schema.declared().stream().filter(relation -> !relation.derived()).count() == 1;
    int relation = onlyOne ? 0 : relation(requireNonNullElse(name, GraphSchema.DEFAULT_RELATION));
    int src = end(fields, "src", schema.srcType(relation));
    int dst = end(fields, "dst", schema.dstType(relation));
    boolean adds = !"delete".equalsIgnoreCase(fields.text("op"));
    String spelt = fields.text("id");
    Long id = null;
    if (spelt != null || adds) {
      id = spelt == null ? arrival.position : Numbers.integer("id", spelt);
    }
    history.add(
        link(relation, src, dst),
        new EdgeHistory.Update(
            arrival, adds, id, rules.expiry(arrival.time), adds && hasWeight(fields)));
    if (!adds) {
      return List.of();
    } else if (spelt != null && graph.exclude() == GraphSettings.Exclude.ID) {
      givenIds.put(arrival, id);
    }
    return arrival.time < graph.trainFrom()
        ? List.of()
        : List.of(
            new Item(
                new Target(relation, src, dst, graph.isTemporal() ? arrival.time : 0),
                relation,
                hasSplits() ? List.of(Ends.of(src, dst)) : List.of()));
  }

  private boolean hasWeight(Fields fields) throws Rejection {
    String weight =
        graph.strategy() == GraphSettings.Strategy.WEIGHTED ? fields.text("weight") : null;
    return weight == null || Numbers.real("weight", weight) > 0;
  }

  private int end(Fields fields, String field, int type) throws Rejection {
    return node(
        type,
        isDense() ? Lexicon.spelt(fields.required(field)) : Long.toString(fields.integer(field)));
  }

  @Override
  public List<?> keys(Seen batch) {
    return pairs(batch, nodes(batch, (int) batch.longs("num_sampled_nodes")[0]), 1);
  }

  @Override
  public long mostLeftOver() {
    return feed.settings().batchSize() - 1L;
  }

  /** The first nodes of a batch. */
  int[] nodes(Seen batch, int count) {
    long[] ids = batch.longs("n_id");
    long[] types = schema.nodeTypes().size() > 1 ? batch.longs("node_type") : new long[ids.length];
    List<LongFunction<String>> names =
        schema.nodeTypes().stream()
            .<LongFunction<String>>map(
                type -> isDense() ? dictionary.keys("node:" + type, batch) : Long::toString)
            .toList();
    return IntStream.range(0, count)
        .map(i -> node((int) types[i], names.get((int) types[i]).apply(ids[i])))
        .toArray();
  }

  /** A batch's targets, for label 1, or its negatives, for label 0. */
  List<Target> pairs(Seen batch, int[] nodesOfBatch, int label) {
    int relation = relation(batch.document().metadata("relation"));
    float[] labels = batch.document().tensor("edge_label").floats();
    long[] index = batch.longs("edge_label_index");
    long[] times = graph.isTemporal() ? batch.longs("edge_label_time") : new long[labels.length];
    List<Target> pairs = new ArrayList<>();
    for (int i = 0; i < labels.length; i++) {
      if (labels[i] != 0 && (labels[i] != 1 || (i > 0 && labels[i - 1] != 1))) {
        throw batch.fault("edge_label is not ones and then zeros");
      } else if (labels[i] == label) {
        pairs.add(
            new Target(
                relation,
                nodesOfBatch[(int) index[i]],
                nodesOfBatch[(int) index[labels.length + i]],
                times[i]));
      }
    }
    return pairs;
  }

  /** The relation of each sampled edge. */
  int[] edgeRelations(Seen batch, int edges) {
    LongFunction<String> names = dictionary.keys(GraphFeed.RELATION_SPACE, batch);
    Map<Long, Integer> known = new HashMap<>();
    return Arrays.stream(batch.has("edge_type") ? batch.longs("edge_type") : new long[edges])
        .mapToInt(id -> known.computeIfAbsent(id, unused -> relation(names.apply(id))))
        .toArray();
  }

  /** The link of an edge as its relation runs, which may be the reverse of one in the input. */
  EdgeHistory.Link link(int relation, int src, int dst) {
    int reverse = schema.reverse(relation);
    if (reverse != GraphSchema.NONE && schema.declared().get(relation).derived()) {
      return new EdgeHistory.Link(reverse, /* src= */ dst, /* dst= */ src);
    }
    boolean swap = reverse == GraphSchema.NONE && graph.undirected() && src > dst;
    return new EdgeHistory.Link(relation, swap ? dst : src, swap ? src : dst);
  }

  /** The rows that hold a link's edges. */
  List<InEdges.Row> rows(EdgeHistory.Link link) {
    InEdges.Row forward = new InEdges.Row(link.dst(), fanoutList(link.relation()));
    return schema.reverse(link.relation()) != GraphSchema.NONE
            || (graph.undirected() && link.src() != link.dst())
        ? List.of(
            forward, new InEdges.Row(link.src(), fanoutList(schema.reverseOrSame(link.relation()))))
        : List.of(forward);
  }

  /** Which of the lists in {@code fanouts} a relation's edges count towards. */
  int fanoutList(int relation) {
    return graph.fanouts().perRelation() ? relation : 0;
  }

  boolean hasSplits() {
    return feed.settings().splits().names().size() > 1;
  }

  long edgeId(Arrival add) {
    return givenIds.getOrDefault(add, add.position);
  }

  int type(int node) {
    return nodes.get(node).type();
  }

  String name(int node) {
    return Rejection.quote(nodes.get(node).name());
  }

  String describe(int src, int dst) {
    return "from " + name(src) + " to " + name(dst);
  }

  private boolean isDense() {
    return graph.nodeIds() == GraphSettings.NodeIds.DENSE;
  }

  private int relation(String name) {
    return relations.computeIfAbsent(Lexicon.spelt(name), unused -> relations.size());
  }

  private int node(int type, String name) {
    return numbers.computeIfAbsent(
        new Node(type, name),
        node -> {
          nodes.add(node);
          return nodes.size() - 1;
        });
  }
}
