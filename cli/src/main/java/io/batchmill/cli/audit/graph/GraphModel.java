package io.batchmill.cli.audit.graph;

import io.batchmill.cli.audit.model.Arrival;
import io.batchmill.cli.audit.model.FeedModel;
import io.batchmill.cli.audit.output.Batch;
import io.batchmill.cli.audit.output.Fault;
import io.batchmill.cli.audit.output.FeatureDigest;
import io.batchmill.cli.audit.output.PublishedDictionary;
import io.batchmill.feed.InputDefinition;
import io.batchmill.feed.Splits;
import io.batchmill.graph.FeatureSettings;
import io.batchmill.graph.GraphFeed;
import io.batchmill.graph.GraphSchema;
import io.batchmill.graph.GraphSettings;
import io.batchmill.graph.TargetSettings;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import io.batchmill.jobs.job.ConfiguredFeed;
import io.batchmill.labelled.Balance;
import io.batchmill.options.OptionReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a graph feed's inputs into histories of its edges and features, and numbers the nodes and
 * relations of both inputs and batches.
 */
public final class GraphModel extends FeedModel {
  private record Node(int type, String name) {}

  final GraphSettings graph;
  final RetentionOptions retention;
  final EdgeHistory history;

  /** The rows of {@code targets} that count as links, each at the moment of its prediction. */
  final EdgeHistory targetLinks;

  final FeatureHistory features = new FeatureHistory();
  final FeatureWidths widths;
  final Targets targets;

  /** For each pair, the rows that hold out all its edges by naming their split. */
  final Map<Link.NodePair, List<Arrival>> heldOutPairs = new HashMap<>();

  /** With {@code balance}, the labels of the targets that are known to be for training. */
  final Map<Arrival, String> trainingLabels = new HashMap<>();

  private final GraphSchema schema;
  private final PublishedDictionary dictionary;
  private final boolean denseIds;
  private final Map<String, Integer> relationNumbers = new HashMap<>();
  private final Map<Node, Integer> nodeNumbers = new HashMap<>();
  private final List<Node> nodes = new ArrayList<>();

  public GraphModel(
      ConfiguredFeed feed,
      GraphSettings graph,
      PublishedDictionary dictionary,
      OptionReader options,
      Optional<Batch> first) {
    super(feed, "target", graph.predictsNodes() ? "node" : "pair of nodes");
    this.graph = graph;
    this.schema = graph.schema();
    this.dictionary = dictionary;
    this.denseIds = graph.nodeIds() == GraphSettings.NodeIds.DENSE;
    this.retention = new RetentionOptions(options, schema, settings.windows());
    this.history = new EdgeHistory(options);
    this.targetLinks = new EdgeHistory(options);
    this.widths = new FeatureWidths(graph);
    this.targets = new Targets(this, dictionary, options, first);
    schema.declared().forEach(relation -> relation(relation.name()));
  }

  @Override
  public void read(Fields fields, Arrival arrival) throws Rejection {
    List<FeatureSettings.OfNodes> ofNodes = graph.features().ofNodes();
    widths.add(fields, arrival, false);
    if (arrival.input == 0) {
      readEdge(fields, arrival);
    } else if (arrival.input <= ofNodes.size()) {
      int node = node(ofNodes.get(arrival.input - 1).type(), nodeName(fields, "node"));
      features.add(
          node, arrival, isAdd(fields) ? FeatureDigest.of(fields.reals("features")) : null);
    } else {
      readTarget(fields, arrival);
    }
  }

  static boolean isAdd(Fields fields) throws Rejection {
    return !"delete".equalsIgnoreCase(fields.text("op"));
  }

  private void readEdge(Fields fields, Arrival arrival) throws Rejection {
    Pair pair = readPair(fields, false, arrival.time);
    boolean isAdd = isAdd(fields);
    OptionalLong givenId = fields.optionalInteger("id");
    Long id = givenId.isPresent() || isAdd ? givenId.orElse(arrival.position) : null;
    EdgeUpdate update = update(pair, arrival, arrival.time, isAdd, id, isAdd && hasWeight(fields));
    if (isAdd && graph.features().onEdges()) {
      update.features = FeatureDigest.of(FeatureWidths.featuresOf(fields));
    }
    history.add(update);
    if (isAdd && !graph.targets().areSeparate() && !schema.isContext(pair.relation())) {
      String split = readSplit(fields, arrival, pair, arrival.time);
      update.inTraining = isHeldOut(split) ? Answer.NO : Answer.YES;
      if (arrival.time >= graph.trainFrom()) {
        addTarget(targets.read(fields, arrival, pair), split, arrival);
      }
    }
  }

  private void readTarget(Fields fields, Arrival arrival) throws Rejection {
    OptionalLong given = targets.givenAsOf(fields, arrival);
    long asOf = given.orElse(arrival.time);
    Pair pair = readPair(fields, true, asOf);
    String split = readSplit(fields, arrival, pair, asOf);
    boolean cameTooLate =
        settings.splits().goByTime()
            && graph.targets().labelled()
            && Splits.TRAIN.equals(split)
            && !splitAt(arrival.time).equals(split);
    boolean isTooOld =
        given.isPresent()
            && !settings.windows().isGlobal()
            && asOf < arrival.earliestTick - graph.targets().history();
    if (cameTooLate || isTooOld || asOf > arrival.time || asOf < graph.trainFrom()) {
      throw new Fault(
          arrival.place(), "the job's reader accepts this target, though its times rule it out");
    }
    Target target = targets.read(fields, arrival, pair);
    addTarget(target, split, arrival);
    if (target != null && targets.isLink(target) && graph.negatives() > 0) {
      EdgeUpdate link = update(pair, arrival, asOf, true, arrival.position, true);
      link.inTraining = isHeldOut(split) ? Answer.NO : Answer.YES;
      targetLinks.add(link);
    }
  }

  private EdgeUpdate update(
      Pair pair, Arrival arrival, long time, boolean isAdd, @Nullable Long id, boolean hasWeight) {
    OptionalLong millis = retention.of(pair.relation());
    long expiry = millis.isEmpty() ? Arrival.NEVER : time + millis.getAsLong() + 1;
    return new EdgeUpdate(
        link(pair.relation(), pair.src(), pair.dst()),
        arrival,
        time,
        isAdd,
        id,
        expiry,
        tickOfExpiry(expiry, 0),
        hasWeight);
  }

  private Pair readPair(Fields fields, boolean isOfTargets, long moment) throws Rejection {
    long time = graph.isTemporal() ? moment : 0;
    if (isOfTargets && graph.predictsNodes()) {
      int node = node(graph.targets().nodeType(), nodeName(fields, "node"));
      return new Pair(0, node, node, time);
    }
    String name = fields.text("relation");
    int relation = relation(name == null ? defaultRelation(isOfTargets) : name);
    return new Pair(
        relation,
        node(schema.srcType(relation), nodeName(fields, "src")),
        node(schema.dstType(relation), nodeName(fields, "dst")),
        time);
  }

  private String defaultRelation(boolean isOfTargets) {
    List<GraphSchema.Relation> possible =
        schema.declared().stream()
            .filter(each -> !each.derived() && !(isOfTargets && each.context()))
            .toList();
    return possible.size() == 1 ? possible.get(0).name() : GraphSchema.DEFAULT_RELATION;
  }

  /** Returns null if a hash chooses the split. */
  private @Nullable String readSplit(Fields fields, Arrival arrival, Pair pair, long moment)
      throws Rejection {
    String split =
        settings.splits().goByTime()
            ? splitAt(moment)
            : readSplit(fields, splitKeys(pair), arrival);
    if (isHeldOut(split) && graph.targets().task() == TargetSettings.Task.LINK) {
      heldOutPairs.computeIfAbsent(pair.nodes(), unused -> new ArrayList<>(1)).add(arrival);
    }
    return split;
  }

  private String splitAt(long time) {
    List<Long> starts = settings.splits().startTimes();
    long latest = starts.stream().filter(start -> start <= time).max(Long::compare).orElseThrow();
    return settings.splits().names().get(starts.indexOf(latest));
  }

  private List<Object> splitKeys(Pair pair) {
    return hasSplits() ? List.of(pair.nodes()) : List.of();
  }

  /** Whether the split that a row names keeps its edge from being a neighbour. */
  private boolean isHeldOut(@Nullable String split) {
    return holdsOutEdges() && split != null && !split.equals(Splits.TRAIN);
  }

  /** False where the splits go by time, or hold out only labels. */
  boolean holdsOutEdges() {
    return hasSplits()
        && !settings.splits().goByTime()
        && (graph.targets().task() == TargetSettings.Task.LINK || !graph.targets().areSeparate());
  }

  private void addTarget(@Nullable Target target, @Nullable String split, Arrival arrival) {
    if (target == null) {
      return;
    }
    addItem(target, target.pair().relation(), split, splitKeys(target.pair()), arrival);
    if (graph.targets().balance() != Balance.OFF && (!hasSplits() || Splits.TRAIN.equals(split))) {
      trainingLabels.put(arrival, Objects.requireNonNull(target.label()));
    }
  }

  @Override
  public boolean repeatsItems() {
    return graph.targets().balance() == Balance.OVERSAMPLE;
  }

  @Override
  public boolean thinsItems() {
    return graph.targets().balance() == Balance.UNDERSAMPLE;
  }

  @Override
  public boolean mayRejectAtClose(Fields fields, Arrival arrival) {
    return widths.goByFirstRow(arrival);
  }

  @Override
  public void rejectedAtClose(Fields fields, Arrival arrival) throws Rejection {
    widths.add(fields, arrival, true);
  }

  /** In a later window, an {@code as-of} may be more than {@code history} ago. */
  @Override
  public boolean rejectsMovedRecords(InputDefinition input) {
    return input.index() > 0 && input.makesBatches() && graph.isTemporal();
  }

  @Override
  public String describeKey(Object key) {
    return targets.describe((Target) key);
  }

  /** The start of the window that follows that of a time. */
  long windowAfter(long time) {
    return settings.windows().end(time);
  }

  /** The start of the first window that starts at least some milliseconds after an expiry. */
  long tickOfExpiry(long expiry, long millis) {
    return expiry == Arrival.NEVER ? expiry : windowAfter(expiry - 1 + millis);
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
    return targets.of(
        batch, targets.pairs(batch, nodes(batch, (int) batch.longs("num_sampled_nodes")[0])));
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

  /** A link from its source to its destination, and the other way too if its ends can swap. */
  List<Link> ways(Link link) {
    if (!graph.undirected() || link.src() == link.dst()) {
      return List.of(link);
    }
    return Stream.of(link, new Link(link.relation(), /* src= */ link.dst(), /* dst= */ link.src()))
        .filter(way -> type(way.src()) == schema.srcType(link.relation()))
        .toList();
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

  /** The id that batches have for a node, or -1 if the dictionary lacks it. */
  long idOf(int node) {
    String name = nodes.get(node).name();
    return denseIds ? dictionary.id("node:" + typeName(node), name, -1) : Long.parseLong(name);
  }

  String typeName(int node) {
    return schema.nodeTypes().get(type(node));
  }

  int relation(String name) {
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
