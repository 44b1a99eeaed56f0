package io.batchmill.operators.graph;

import io.batchmill.adjacency.ShardUpdates;
import io.batchmill.batch.Batch;
import io.batchmill.block.RowBlock;
import io.batchmill.columnar.Table;
import io.batchmill.graph.GraphFeed;
import io.batchmill.graph.GraphSettings;
import io.batchmill.operators.feed.FeedInput;
import io.batchmill.operators.feed.FeedMessages;
import io.batchmill.operators.feed.FeedStreams;
import io.batchmill.operators.feed.FeedTopology;
import io.batchmill.operators.feed.FirstReleaseState;
import io.batchmill.operators.feed.SavedFeeds;
import io.batchmill.operators.graph.SamplingMessages.PendingSubgraph;
import io.batchmill.operators.graph.SamplingMessages.RoutedRequest;
import io.batchmill.operators.graph.SamplingMessages.RoutedResponse;
import io.batchmill.operators.state.KeyGroups;
import io.batchmill.planner.PlannedBatch;
import io.batchmill.sampling.GraphEncoder;
import io.batchmill.sampling.GraphLayout;
import io.batchmill.sampling.PartialSubgraph;
import io.batchmill.sampling.SamplingStep;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.util.Collector;

/**
 * Wires the operators of a graph feed. Each planned batch passes the {@link GraphStoreOperator},
 * then every {@link SamplingStep} as a scatter, a shard server and a gather, and is then encoded.
 * With one subtask, the store does all of that itself.
 *
 * <p>The operator names here become uids, so they must not change. In format 1, each step kept a
 * copy of the graph under its name. The store goes on with the state of the first hop, the {@link
 * ImportOperator}s take that of the negatives, and later hops keep their names and drop their
 * state.
 */
public final class GraphTopology {
  private static final String LINKS_UID = "negatives";
  private static final String NODE_IDS_UID = "negative-ids";

  private final GraphFeed feed;
  private final FeedTopology topology;
  private final KeyGroups shards;
  private final int parallelism;

  private GraphTopology(GraphFeed feed, FeedTopology topology) {
    this.feed = feed;
    this.topology = topology;
    this.shards = new KeyGroups(feed.graph().shards());
    this.parallelism = Math.min(topology.parallelism(), shards.count());
  }

  public static FeedStreams attach(GraphFeed feed, FeedInput input) {
    return new GraphTopology(feed, new FeedTopology(feed, input)).build();
  }

  public static FirstReleaseState firstReleaseState(String feed, SavedFeeds state) {
    // Later releases have a draft only in feeds without steps, which are wired the same way.
    if (state.hasFinished(feed + "/draft") && state.hasFinished(feed + "/encode")) {
      return FirstReleaseState.FINISHED;
    }
    return state.hasKeyedState(feed + "/" + LINKS_UID)
            || state.hasKeyedState(feed + "/" + NODE_IDS_UID)
        ? FirstReleaseState.POSSIBLE
        : FirstReleaseState.NONE;
  }

  private FeedStreams build() {
    DataStream<PlannedBatch> planned = topology.plan(targets(feed));
    List<SamplingStep> steps =
        topology.firstRelease() == FirstReleaseState.FINISHED ? List.of() : SamplingStep.of(feed);
    return topology.finish(
        parallelism == 1 && !steps.isEmpty() && !FeedTopology.mayRescaleInPlace(planned)
            ? sampleInStore(planned, steps)
            : sampleStepByStep(planned, steps));
  }

  private DataStream<Batch> sampleInStore(
      DataStream<PlannedBatch> planned, List<SamplingStep> steps) {
    DataStream<Batch> batches =
        topology.withCounts(
            addStore(planned, FeedStreams.BATCH, new WholeGraphOperator(feed, shards)));
    for (SamplingStep step : steps) {
      batches = addStandIn("ask-" + step.name(), batches);
      batches = addStandIn(step.name(), batches).uid(serverUid(step));
      batches = addStandIn("gather-" + step.name(), batches);
    }
    return addStandIn("encode", batches);
  }

  /**
   * Chains an operator that only keeps a uid, so that every parallelism has the same ones. Flink
   * takes an operator that a savepoint lacks for a running one, and refuses it in a finished feed.
   */
  private <T> SingleOutputStreamOperator<T> addStandIn(String name, DataStream<T> input) {
    return onShardSubtasks(
        name,
        "Passes records on, and has no work in this job",
        input.map(same -> same, input.getType()));
  }

  private DataStream<Batch> sampleStepByStep(
      DataStream<PlannedBatch> planned, List<SamplingStep> steps) {
    SingleOutputStreamOperator<PartialSubgraph> subgraphs =
        steps.isEmpty()
            ? onShardSubtasks(
                "draft",
                "Starts a batch from its targets",
                planned.map(PartialSubgraph::of, SamplingMessages.SUBGRAPH))
            : addStore(planned, SamplingMessages.SUBGRAPH, new GraphPartOperator(feed, shards));
    for (int i = 0; i < steps.size(); i++) {
      subgraphs = addStep(steps.get(i), subgraphs, i == 0, i == steps.size() - 1);
    }
    return topology.withCounts(
        onShardSubtasks(
            "encode",
            "Lays each batch out as a safetensors document",
            subgraphs.process(new EncodeSubgraph(new GraphEncoder(feed)), FeedStreams.BATCH)));
  }

  private DataStream<RowBlock> targets(GraphFeed graph) {
    return onWindowSubtasks(
        "targets",
        "Picks the rows that are to be predicted",
        topology
            .rows()
            .flatMap(
                (RowBlock rows, Collector<RowBlock> out) -> {
                  Table targets = graph.targets(rows.table());
                  if (targets.size() > 0) {
                    out.collect(rows.with(targets));
                  }
                },
                FeedMessages.ROWS));
  }

  private <T> SingleOutputStreamOperator<T> addStore(
      DataStream<PlannedBatch> planned, TypeInformation<T> type, GraphStoreOperator<T> operator) {
    // The lambdas go to the cluster, so they must not capture this object.
    KeyGroups keys = shards;
    GraphLayout layout = new GraphLayout(feed);
    DataStream<ShardUpdates> updates =
        onWindowSubtasks(
            "route-to-graph",
            "Sends each update to the shard of its node",
            topology
                .rows()
                .flatMap(
                    (RowBlock rows, Collector<ShardUpdates> out) ->
                        ShardUpdates.emit(layout.updates(rows.table()), rows.tick(), out::collect),
                    SamplingMessages.SHARD_UPDATES));
    boolean hasImports = feed.graph().negatives() > 0;
    boolean mayImport = topology.firstRelease() == FirstReleaseState.POSSIBLE;
    if (hasImports) {
      DataStream<ShardUpdates> watermarks = routeToImport();
      if (mayImport) {
        updates = updates.union(importedLinks(watermarks));
      }
    }
    SingleOutputStreamOperator<T> store =
        besideStore(
                "graph",
                "Holds the graph, and publishes a snapshot of it for each window",
                updates
                    .connect(planned)
                    .keyBy(
                        update -> keys.key(update.shard()),
                        batch -> keys.spread(batch.sequenceNumber()),
                        Types.INT)
                    .transform("graph", type, operator))
            .uid(topology.uid("hop-1"));
    if (feed.graph().features().areMirrored()) {
      topology.addNotesOf(store);
    }
    if (hasImports && !mayImport) {
      // These save two tasks, each with a RocksDB that every checkpoint would copy.
      DataStream<T> links = addStandIn("import-links", store).uid(topology.uid(LINKS_UID));
      if (importsNodeIds()) {
        addStandIn("import-node-ids", links).uid(topology.uid(NODE_IDS_UID));
      }
    }
    return store;
  }

  private boolean importsNodeIds() {
    return feed.graph().nodeIds() != GraphSettings.NodeIds.DENSE;
  }

  private DataStream<ShardUpdates> routeToImport() {
    return onWindowSubtasks(
        "route-to-import",
        "Passes on only the watermarks",
        topology
            .rows()
            .flatMap(
                (RowBlock rows, Collector<ShardUpdates> out) -> {},
                SamplingMessages.SHARD_UPDATES));
  }

  private DataStream<ShardUpdates> importedLinks(DataStream<ShardUpdates> watermarks) {
    DataStream<ShardUpdates> links =
        addImport("links", LINKS_UID, watermarks, new ImportOperator.Links(feed, shards));
    return importsNodeIds()
        ? addImport("node-ids", NODE_IDS_UID, links, new ImportOperator.NodeIds(feed, shards))
        : links;
  }

  private DataStream<ShardUpdates> addImport(
      String name, String uid, DataStream<ShardUpdates> input, ImportOperator operator) {
    KeyGroups keys = shards;
    return onShardSubtasks(
            "import-" + name,
            "Moves state of the first release into the graph, and is idle otherwise",
            input
                .keyBy(update -> keys.key(update.shard()), Types.INT)
                .transform(name, SamplingMessages.SHARD_UPDATES, operator))
        .uid(topology.uid(uid));
  }

  private SingleOutputStreamOperator<PartialSubgraph> addStep(
      SamplingStep step,
      SingleOutputStreamOperator<PartialSubgraph> subgraphs,
      boolean isFirst,
      boolean isLast) {
    SingleOutputStreamOperator<PendingSubgraph> pending =
        onShardSubtasks(
            "ask-" + step.name(),
            "Sends a batch's nodes to the subtasks that hold them",
            subgraphs.process(
                new ScatterRequests(step, shards, isFirst), SamplingMessages.PENDING_SUBGRAPH));
    DataStream<RoutedRequest> requests =
        pending
            .getSideOutput(SamplingMessages.REQUESTS)
            .partitionCustom((Integer subtask, int subtasks) -> subtask, RoutedRequest::subtask);
    ShardServerOperator server = new ShardServerOperator(step, feed.settings(), isFirst, isLast);
    SingleOutputStreamOperator<RoutedResponse> responses =
        besideStore(
            step.name(),
            step.description(),
            isFirst
                ? subgraphs
                    .getSideOutput(SamplingMessages.PROGRESS)
                    .broadcast()
                    .connect(requests)
                    .transform(step.name(), SamplingMessages.RESPONSE, server)
                : requests.transform(step.name(), SamplingMessages.RESPONSE, server));
    responses.uid(serverUid(step));
    return topology.withCounts(
        onShardSubtasks(
            "gather-" + step.name(),
            "Adds the shards' replies to the batch",
            pending
                .forward()
                .connect(
                    responses.partitionCustom(
                        (Integer subtask, int subtasks) -> subtask, RoutedResponse::subtask))
                .transform("gather", SamplingMessages.SUBGRAPH, new GatherResponses(step))));
  }

  /** The store and an import have taken over the uids of two steps. */
  private String serverUid(SamplingStep step) {
    boolean isTaken = step.name().equals("negatives") || step.name().equals("hop-1");
    return topology.uid(isTaken ? "draw-" + step.name() : step.name());
  }

  /**
   * Names an operator and gives it the parallelism of the shard servers, by which requests and
   * responses are addressed.
   */
  private <T> SingleOutputStreamOperator<T> onShardSubtasks(
      String name, String description, SingleOutputStreamOperator<T> operator) {
    return topology
        .named(name, description, operator)
        .setParallelism(parallelism)
        .setMaxParallelism(shards.count());
  }

  /** Also has Flink put each subtask into the slot of the store's subtask with the same index. */
  private <T> SingleOutputStreamOperator<T> besideStore(
      String name, String description, SingleOutputStreamOperator<T> operator) {
    operator.getTransformation().setCoLocationGroupKey(topology.uid("graph"));
    return onShardSubtasks(name, description, operator);
  }

  /** Names an operator and gives it the parallelism of the window buffer that feeds it. */
  private <T> SingleOutputStreamOperator<T> onWindowSubtasks(
      String name, String description, SingleOutputStreamOperator<T> operator) {
    return topology
        .named(name, description, operator)
        .setParallelism(topology.rows().getParallelism());
  }
}
