package io.batchmill.adjacency;

import static java.util.Objects.requireNonNull;

import io.batchmill.kernel.HopBodies;
import io.batchmill.state.StateStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.IntToLongFunction;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Holds some or all shards of a graph. One thread adds updates and applies their ticks in order,
 * and any number of threads read its {@link GraphSnapshot}s. The edges are in mapped files, which
 * are only a cache: a store is restored from its shards' state.
 */
public final class GraphStore implements AutoCloseable {
  /** The tick of edges and nodes that come from the state of another store. It is applied first. */
  public static final long IMPORT_TICK = Long.MIN_VALUE + 1;

  private static final int HEAP_BUDGET_ROWS = 1 << 21;

  /** How many edges are merged, or changes of nodes collected, before the caller gets a turn. */
  private static final int SLICE_ROWS = 1 << 20;

  private final AdjacencySettings settings;
  private final SegmentFiles files;
  private final int shardCount;
  private final Map<Integer, GraphShard> shards = new TreeMap<>();

  /** Restores each shard that has a state store here. */
  public GraphStore(
      AdjacencySettings settings,
      int shardCount,
      Map<Integer, StateStore> stores,
      SegmentFiles files) {
    this.settings = settings;
    this.files = files;
    this.shardCount = shardCount;
    try {
      stores.forEach(
          (number, store) ->
              shards.put(
                  number,
                  new GraphShard(
                      settings, store, files.newPart(), HEAP_BUDGET_ROWS / stores.size())));
    } catch (RuntimeException | Error e) {
      close();
      throw e;
    }
  }

  /** Returns the shard of a node. It depends on the id alone, not on the node's type. */
  public static int shardOf(long node, int shards) {
    return HopBodies.shardOf(node, shards);
  }

  /** Takes the rows of features that a tick brings, each node's in order. */
  public interface FeatureListener {
    /**
     * For a row that came so late that its node has a later version already, {@code until} gives
     * the time of that. For others it gives the largest long.
     */
    void accept(long tick, EdgeUpdates rows, IntToLongFunction until);
  }

  /** Reports the features that are applied from now on, and none that a restore replays. */
  public void reportFeaturesTo(FeatureListener listener) {
    shards.values().forEach(shard -> shard.featureListener = listener);
  }

  /** Buffers updates of one shard until their tick is applied. */
  public void add(ShardUpdates message) {
    requireNonNull(shards.get(message.shard()), "the shard belongs to another subtask")
        .pendingUpdates
        .add(message.tick(), message.updates().table(), message.updates().table().estimatedSize());
  }

  /**
   * Applies the buffered updates up to a tick, all of which must have been added.
   *
   * @param nodeChanges is told of the nodes that appear and expire, each node's changes in order
   */
  public void applyUpTo(long tick, Consumer<NodeChanges> nodeChanges) {
    changeShards(
        nodeChanges,
        (shard, changes) -> {
          while (shard.pendingUpdates.hasUpTo(tick)) {
            shard.applyFirstTick(changes);
          }
        });
  }

  /** Applies the updates up to a tick, and removes what has expired at the start of its window. */
  public void advanceTo(long tick, Consumer<NodeChanges> nodeChanges) {
    applyUpTo(tick, nodeChanges);
    changeShards(nodeChanges, (shard, changes) -> shard.enterWindowOf(tick, changes));
  }

  /** Emits every node that the store has, as if it appeared now. */
  public void forEachNode(Consumer<NodeChanges> out) {
    changeShards(out, (shard, nodes) -> shard.export(NodeChanges::isListed, nodes));
  }

  private void changeShards(
      Consumer<NodeChanges> out, BiConsumer<GraphShard, Consumer<EdgeUpdates>> change) {
    NodeChanges.Collector changes = new NodeChanges.Collector(SLICE_ROWS, out);
    shards.values().forEach(shard -> change.accept(shard, changes::add));
    changes.flush();
  }

  /** Returns the graph as it is now. The caller must close it. */
  public GraphSnapshot snapshot() {
    @Nullable ShardVersion[] latest = new ShardVersion[shardCount];
    @Nullable ShardVersion[] atWindowStart = new ShardVersion[shardCount];
    List<SegmentFiles.Lease> leases = new ArrayList<>();
    shards.forEach(
        (number, shard) -> {
          latest[number] = shard.version();
          atWindowStart[number] = shard.atWindowStart();
          shard.lease(leases::add);
        });
    return new GraphSnapshot(latest, atWindowStart, leases);
  }

  /**
   * Merges some of the segments that have been read often, so that a draw takes one lookup. Returns
   * whether it did; a new snapshot then has the same edges, and is faster to read.
   */
  public boolean compactForReads() {
    long merged = 0;
    for (GraphShard shard : shards.values()) {
      if (merged < SLICE_ROWS && !settings.keepsWindowStart()) {
        merged += shard.compactForReads();
      }
    }
    return merged > 0;
  }

  /** Emits all edges as adds. */
  public void forEachEdge(Consumer<EdgeUpdates> out) {
    shards.values().forEach(shard -> shard.export(number -> true, out));
  }

  /** Removes the buffered updates, and emits them with their ticks. */
  public void takePending(ObjLongConsumer<EdgeUpdates> out) {
    for (GraphShard shard : shards.values()) {
      while (shard.pendingUpdates.hasUpTo(Long.MAX_VALUE)) {
        long tick = shard.pendingUpdates.firstTick();
        shard.pendingUpdates.forEach(tick, table -> out.accept(new EdgeUpdates(table), tick));
        shard.pendingUpdates.remove(tick);
      }
    }
  }

  /** Removes the applied edges from state, once another store has them. They can still be read. */
  public void forget() {
    shards.values().forEach(GraphShard::forget);
    save();
  }

  /** A size for metrics. A node counts once for each segment in which it has or had edges. */
  public record Size(long edges, long nodes, long segments) {}

  public Size size(Set<EdgeSetRole> roles) {
    List<LiveSegment> segments =
        shards.values().stream()
            .flatMap(shard -> shard.version().edgeSets().int2ObjectEntrySet().stream())
            .filter(edgeSet -> roles.contains(EdgeSetRole.of(edgeSet.getIntKey())))
            .flatMap(edgeSet -> edgeSet.getValue().segments().stream())
            .toList();
    return new Size(
        segments.stream().mapToLong(LiveSegment::size).sum(),
        segments.stream().mapToLong(live -> live.segment().nodeCount).sum(),
        segments.size());
  }

  public long storedBytes() {
    return shards.values().stream().mapToLong(GraphShard::storedBytes).sum();
  }

  public long mappedBytes() {
    return files.mappedBytes();
  }

  /** Writes what has changed to the shards' state, for a checkpoint. */
  public void save() {
    shards.values().forEach(GraphShard::save);
  }

  /** Frees the files. Those of a snapshot that is still open stay until it is closed. */
  @Override
  public void close() {
    shards.values().forEach(GraphShard::releaseWindowStart);
    files.retireAll();
  }
}
