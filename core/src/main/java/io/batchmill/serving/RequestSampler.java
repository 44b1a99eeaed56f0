package io.batchmill.serving;

import io.batchmill.adjacency.NodeList;
import io.batchmill.batch.Batch;
import io.batchmill.batch.Tensor;
import io.batchmill.block.RowBlock;
import io.batchmill.columnar.Column;
import io.batchmill.columnar.ListColumn;
import io.batchmill.columnar.Table;
import io.batchmill.dictionary.BlockIds;
import io.batchmill.dictionary.DictionarySlice;
import io.batchmill.graph.EdgeColumns;
import io.batchmill.graph.GraphFeed;
import io.batchmill.graph.GraphSchema;
import io.batchmill.input.Numbers;
import io.batchmill.input.Rejection;
import io.batchmill.input.TimestampUnit;
import io.batchmill.kernel.CpuKernels;
import io.batchmill.kernel.Kernels;
import io.batchmill.planner.PlannedBatch;
import io.batchmill.random.Seeds;
import io.batchmill.sampling.GraphView;
import io.batchmill.sampling.Sampler;
import io.batchmill.window.Windows;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Answers requests from a {@link LiveGraph} with the job's own {@link Sampler}, on any thread. */
public final class RequestSampler {
  private final LiveGraph graph;
  private final GraphFeed feed;
  private final GraphSchema schema;
  private final GraphFeed ofPairs;
  private final List<GraphFeed> ofNodesByType;

  /** Negatives would need the list of nodes, and answers have none. */
  private final NodeList noNodes;

  /** Kernels keep scratch arrays. A request is too small for a device to pay. */
  private final ThreadLocal<Kernels> kernels = ThreadLocal.withInitial(CpuKernels::new);

  public RequestSampler(LiveGraph graph) {
    this.graph = graph;
    this.feed = graph.feed;
    this.schema = feed.graph().schema();
    this.ofPairs = ServedFeeds.ofPairs(feed);
    this.ofNodesByType =
        IntStream.range(0, schema.nodeTypes().size())
            .mapToObj(type -> ServedFeeds.ofNodes(feed, type))
            .toList();
    this.noNodes = new NodeList(graph.files);
  }

  /**
   * Returns the batch.
   *
   * @throws Rejection if the request is wrong
   * @throws FeedLimit.Exceeded if the batch would be too large
   */
  public Batch sample(SampleRequest request) throws Rejection {
    try (GraphVersion version = graph.share()) {
      String relationName = request.isForPairs() ? relationName(request, version) : "";
      // A relation that has no edge yet gets an id that no edge has.
      int relation =
          !request.isForPairs()
              ? 0
              : version.relations().contains(relationName)
                  ? version.relations().indexOf(relationName)
                  : version.relations().size();
      int srcType = request.isForPairs() ? schema.srcType(relation) : nodeType(request);
      int dstType = request.isForPairs() ? schema.dstType(relation) : srcType;
      Column src = ids(request.sources(), srcType);
      Column dst = request.isForPairs() ? ids(request.destinations(), dstType) : src;
      long asOf = asOf(request, version);
      GraphFeed served = request.isForPairs() ? ofPairs : ofNodesByType.get(srcType);
      RowBlock targets =
          new RowBlock(
              feed.graph().isTemporal()
                  ? feed.settings().windows().start(asOf)
                  : feed.settings().windows().start(version.tick()),
              targets(served, src, dst, relation, asOf, request.asOf() != null),
              new DictionarySlice(version.dictionarySizes(), Map.of(relation, relationName)));
      ByteBuffer known = ByteBuffer.allocate(src.size() + request.destinations().size());
      markKnown(src, srcType, version, known);
      if (request.isForPairs()) {
        markKnown(dst, dstType, version, known);
      }
      return new Sampler(served, kernels.get())
          .answer(
              new PlannedBatch(
                  0,
                  ServedFeeds.SPLIT,
                  0,
                  0,
                  Seeds.derive(feed.settings().seed(), request.seed()),
                  targets),
              new GraphView(version.snapshot(), noNodes),
              tensors -> {
                tensors.put(
                    "target_known",
                    new Tensor(
                        Tensor.Type.BOOL,
                        request.isForPairs() ? new int[] {2, src.size()} : new int[] {src.size()},
                        known.flip()));
                if (schema.declared().isEmpty()) {
                  tensors.computeIfPresent(
                      "edge_type", (name, own) -> withIdsOfJob((Tensor) own, version.relations()));
                }
              });
    }
  }

  private String relationName(SampleRequest request, GraphVersion version) throws Rejection {
    if (request.nodeType() != null) {
      throw new Rejection("'node-type' is for nodes; the types of a pair follow from its relation");
    }
    List<String> possible =
        schema.declared().isEmpty()
            ? version.relations()
            : schema.declared().stream()
                .filter(relation -> !relation.derived() && !relation.context())
                .map(GraphSchema.Relation::name)
                .toList();
    String name =
        request.relation() != null
            ? request.relation()
            : possible.size() == 1 ? possible.get(0) : GraphSchema.DEFAULT_RELATION;
    if (!possible.contains(name) && !possible.isEmpty()) {
      throw new Rejection(
          "'relation' must be one of " + Rejection.quote(String.join(", ", possible)));
    }
    return name;
  }

  private int nodeType(SampleRequest request) throws Rejection {
    if (request.relation() != null) {
      throw new Rejection("'relation' is for pairs");
    }
    int type =
        request.nodeType() != null
            ? schema.nodeTypes().indexOf(request.nodeType())
            : feed.graph().predictsNodes() || schema.nodeTypes().size() == 1
                ? feed.graph().targets().nodeType()
                : -1;
    if (type < 0) {
      throw new Rejection(
          "'node-type' must be one of " + Rejection.quote(String.join(", ", schema.nodeTypes())));
    }
    return type;
  }

  private Column ids(List<String> keys, int type) throws Rejection {
    String space = "node:" + schema.nodeTypes().get(type);
    long[] ids = new long[keys.size()];
    for (int i = 0; i < ids.length; i++) {
      ids[i] =
          feed.graph().numbersNodes()
              ? graph.jobIds.idOf(space, keys.get(i))
              : Numbers.integer("node", keys.get(i));
    }
    return Column.of(ids);
  }

  private long asOf(SampleRequest request, GraphVersion version) throws Rejection {
    if (request.asOf() == null) {
      return version.latestTime() <= TimestampUnit.BEGINNING ? 0 : version.latestTime() + 1;
    } else if (!feed.graph().isTemporal()) {
      throw new Rejection("'as-of' needs a feed with visibility: before-target");
    }
    long asOf;
    try {
      asOf = feed.settings().timeUnit().parse(request.asOf());
    } catch (Rejection e) {
      throw new Rejection(e.reason().replaceFirst("'time'", "'as-of'"));
    }
    Windows windows = feed.settings().windows();
    long earliest = windows.start(version.tick()) - ofPairs.graph().targets().history();
    if (!windows.isGlobal() && asOf < earliest) {
      throw new Rejection(
          "'as-of' is %s, and the feed's history reaches back only to %s"
              .formatted(Instant.ofEpochMilli(asOf), Instant.ofEpochMilli(earliest)));
    }
    return asOf;
  }

  private static Table targets(
      GraphFeed served, Column src, Column dst, int relation, long asOf, boolean gaveAsOf) {
    int size = src.size();
    List<Column> columns =
        new ArrayList<>(Collections.nCopies(served.columnCount(), Column.constant(size, 0)));
    columns.set(EdgeColumns.RELATION, Column.constant(size, relation));
    columns.set(EdgeColumns.SRC, src);
    columns.set(EdgeColumns.DST, dst);
    columns.set(EdgeColumns.ID, Column.range(0, size));
    columns.set(EdgeColumns.AS_OF, Column.constant(size, asOf));
    columns.set(EdgeColumns.FLAGS, Column.constant(size, gaveAsOf ? EdgeColumns.GAVE_AS_OF : 0));
    return new Table(columns, List.of(ListColumn.empty(size)));
  }

  private void markKnown(Column nodes, int type, GraphVersion version, ByteBuffer out) {
    if (feed.graph().numbersNodes()) {
      Arrays.stream(nodes.toLongs()).forEach(id -> out.put((byte) (id == BlockIds.ABSENT ? 0 : 1)));
    } else {
      new KnownNodes(ofPairs).mark(nodes, type, version.snapshot(), out);
    }
  }

  /** A relation that the job has not published yet follows those that it has. */
  private Tensor withIdsOfJob(Tensor types, List<String> relations) {
    int next = graph.jobIds.size(GraphFeed.RELATION_SPACE);
    long[] ids = new long[relations.size()];
    for (int own = 0; own < ids.length; own++) {
      int published = graph.jobIds.idOf(GraphFeed.RELATION_SPACE, relations.get(own));
      ids[own] = published == BlockIds.ABSENT ? next++ : published;
    }
    return Tensor.of(
        Arrays.stream(types.longs()).map(own -> ids[(int) own]).toArray(), types.shape());
  }
}
