package io.batchmill.cli.audit.graph;

import static java.util.Objects.requireNonNullElse;

import io.batchmill.cli.audit.model.Arrival;
import io.batchmill.cli.audit.model.FeedModel;
import io.batchmill.cli.audit.output.Batch;
import io.batchmill.cli.audit.output.PublishedDictionary;
import io.batchmill.feed.Splits;
import io.batchmill.graph.GraphFeed;
import io.batchmill.graph.GraphSchema;
import io.batchmill.graph.GraphSettings;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import io.batchmill.jobs.job.ConfiguredFeed;
import io.batchmill.options.OptionReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.LongFunction;
import java.util.stream.IntStream;

/**
 * Reads a graph feed's input into an edge history, and numbers the nodes and relations of both
 * input and batches. Targets are compared by their relation and nodes, and by their time if batches
 * show it.
 */
public final class GraphModel extends FeedModel {
  /** A target or a negative. Its time is 0 unless visibility is {@code before-target}. */
  record Pair(int relation, int src, int dst, long time) {}

  private record Node(int type, String name) {}

  final GraphSettings graph;
  final EdgeHistory history;
  final RetentionOptions retention;
  private final GraphSchema schema;
  private final PublishedDictionary dictionary;
  private final boolean denseIds;
  private final Map<String, Integer> relationNumbers = new HashMap<>();
  private final Map<Node, Integer> nodeNumbers = new HashMap<>();
  private final List<Node> nodes = new ArrayList<>();

  /** For {@code exclude: id}, the ids of those adds whose records give one. */
  private final Map<Arrival, Long> givenIds = new HashMap<>();

  public GraphModel(
      ConfiguredFeed feed,
      GraphSettings graph,
      PublishedDictionary dictionary,
      OptionReader options) {
    super(feed, "target", "pair of nodes");
    this.graph = graph;
    this.schema = graph.schema();
    this.dictionary = dictionary;
    this.denseIds = graph.nodeIds() == GraphSettings.NodeIds.DENSE;
    this.retention = new RetentionOptions(options, schema);
    this.history = new EdgeHistory(options);
    schema.declared().forEach(relation -> relation(relation.name()));
  }

  @Override
  public void read(Fields fields, Arrival arrival) throws Rejection {
    String name = requireNonNullElse(fields.text("relation"), GraphSchema.DEFAULT_RELATION);
    boolean onlyOne = schema.declared().stream().filter(each -> !each.derived()).count() == 1;
    int relation = onlyOne ? 0 : relation(name);
    int src = node(schema.srcType(relation), nodeName(fields, "src"));
    int dst = node(schema.dstType(relation), nodeName(fields, "dst"));
    boolean isAdd = !"delete".equalsIgnoreCase(fields.text("op"));
    boolean hasId = fields.text("id") != null;
    Long id = null;
    if (hasId || isAdd) {
      id = hasId ? fields.integer("id") : arrival.position;
    }
    OptionalLong millis = retention.of(relation);
    long expiry = millis.isEmpty() ? Arrival.NEVER : windowAfter(arrival.time + millis.getAsLong());
    List<Object> splitKeys = hasSplits() ? List.of(Link.NodePair.of(src, dst)) : List.of();
    String split = isAdd ? readSplit(fields, splitKeys, arrival) : null;
    EdgeUpdate update =
        new EdgeUpdate(
            link(relation, src, dst), arrival, isAdd, id, expiry, isAdd && hasWeight(fields));
    update.inTraining = split == null || split.equals(Splits.TRAIN) ? Answer.YES : Answer.NO;
    history.add(update);
    if (isAdd && arrival.time >= graph.trainFrom()) {
      Pair target = new Pair(relation, src, dst, graph.isTemporal() ? arrival.time : 0);
      addItem(target, relation, split, splitKeys, arrival);
      if (hasId && graph.exclude() == GraphSettings.Exclude.ID) {
        givenIds.put(arrival, id);
      }
    }
  }

  /** The start of the window that follows that of a time. */
  long windowAfter(long time) {
    return settings.windows().end(time);
  }

  private boolean hasWeight(Fields fields) throws Rejection {
    return graph.strategy() != GraphSettings.Strategy.WEIGHTED || fields.real("weight", 1) > 0;
  }

  private String nodeName(Fields fields, String field) throws Rejection {
    return denseIds
        ? PublishedDictionary.asPublished(fields.required(field))
        : Long.toString(fields.integer(field));
  }

  @Override
  public List<?> keys(Batch batch) {
    return pairs(batch, nodes(batch, (int) batch.longs("num_sampled_nodes")[0]), 1);
  }

  /** The numbers of the first nodes in a batch's {@code n_id}. */
  int[] nodes(Batch batch, int count) {
    long[] ids = batch.longs("n_id");
    long[] types = schema.nodeTypes().size() > 1 ? batch.longs("node_type") : new long[ids.length];
    List<LongFunction<String>> names = new ArrayList<>();
    for (String type : schema.nodeTypes()) {
      names.add(denseIds ? dictionary.keys("node:" + type, batch) : Long::toString);
    }
    return IntStream.range(0, count)
        .map(i -> node((int) types[i], names.get((int) types[i]).apply(ids[i])))
        .toArray();
  }

  /** A batch's targets, for label 1, or its negatives, for label 0. */
  List<Pair> pairs(Batch batch, int[] batchNodes, int label) {
    int relation = relation(batch.content().metadata("relation"));
    float[] labels = batch.content().tensor("edge_label").floats();
    long[] index = batch.longs("edge_label_index");
    long[] times = graph.isTemporal() ? batch.longs("edge_label_time") : new long[labels.length];
    List<Pair> pairs = new ArrayList<>();
    for (int i = 0; i < labels.length; i++) {
      if (labels[i] != 0 && (labels[i] != 1 || (i > 0 && labels[i - 1] != 1))) {
        throw batch.fault("edge_label is not ones and then zeros");
      } else if (labels[i] == label) {
        int src = batchNodes[(int) index[i]];
        pairs.add(new Pair(relation, src, batchNodes[(int) index[labels.length + i]], times[i]));
      }
    }
    return pairs;
  }

  /** The relation of each of a batch's sampled edges. */
  int[] edgeRelations(Batch batch, int edges) {
    LongFunction<String> names = dictionary.keys(GraphFeed.RELATION_SPACE, batch);
    Map<Long, Integer> known = new HashMap<>();
    return Arrays.stream(batch.has("edge_type") ? batch.longs("edge_type") : new long[edges])
        .mapToInt(id -> known.computeIfAbsent(id, unused -> relation(names.apply(id))))
        .toArray();
  }

  /** The link of an edge, which is the same for the edge's reverse or undirected twin. */
  Link link(int relation, int src, int dst) {
    int reverse = schema.reverse(relation);
    if (reverse != GraphSchema.NONE && schema.declared().get(relation).derived()) {
      return new Link(reverse, /* src= */ dst, /* dst= */ src);
    }
    boolean swap = reverse == GraphSchema.NONE && graph.undirected() && src > dst;
    return new Link(relation, swap ? dst : src, swap ? src : dst);
  }

  /** The id of an add, which is its position unless its record gives one. */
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

  private int relation(String name) {
    return relationNumbers.computeIfAbsent(
        PublishedDictionary.asPublished(name), unused -> relationNumbers.size());
  }

  private int node(int type, String name) {
    return nodeNumbers.computeIfAbsent(
        new Node(type, name),
        node -> {
          nodes.add(node);
          return nodes.size() - 1;
        });
  }
}
