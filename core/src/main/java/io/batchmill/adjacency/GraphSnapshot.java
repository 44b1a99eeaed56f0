package io.batchmill.adjacency;

import static java.util.Objects.requireNonNull;

import io.batchmill.columnar.Column;
import io.batchmill.kernel.FlatSegment;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * An immutable view of a {@link GraphStore} after one tick, for any number of threads. It keeps its
 * segments mapped until it has been closed once, and once more for each call of {@link #share}.
 * Nothing that was read from it may be used after that.
 */
public final class GraphSnapshot implements AutoCloseable {
  private final @Nullable ShardVersion[] latest;
  private final @Nullable ShardVersion[] atWindowStart;
  private final List<SegmentFiles.Lease> leases;
  private final AtomicInteger holders = new AtomicInteger(1);

  GraphSnapshot(
      @Nullable ShardVersion[] latest,
      @Nullable ShardVersion[] atWindowStart,
      List<SegmentFiles.Lease> leases) {
    this.latest = latest;
    this.atWindowStart = atWindowStart;
    this.leases = leases;
  }

  /** Looks up each node in the edge set that its row names. */
  public Neighbourhoods neighbourhoods(Column nodes, Column edgeSets) {
    return lookUp(latest, nodes, edgeSets);
  }

  /** Looks nodes up in the graph as it was at the window's start, if the store keeps that. */
  public Neighbourhoods neighbourhoodsAtWindowStart(Column nodes, Column edgeSets) {
    return lookUp(atWindowStart, nodes, edgeSets);
  }

  private Neighbourhoods lookUp(@Nullable ShardVersion[] shards, Column nodes, Column edgeSets) {
    requireOpen(holders.get());
    return new Neighbourhoods(
        nodes,
        edgeSets,
        shards.length,
        shard ->
            requireNonNull(
                shards[shard],
                "this subtask does not own the shard; all operators of a graph feed need the same parallelism"));
  }

  /** Lists each shard's segments of an edge set for a device. Another subtask's shard has none. */
  public List<List<FlatSegment>> flatten(
      int edgeSet, Set<EdgeField> fields, boolean asAtWindowStart) {
    requireOpen(holders.get());
    return Arrays.stream(asAtWindowStart ? atWindowStart : latest)
        .map(shard -> shard == null ? EdgeSetVersion.EMPTY : shard.edgeSet(edgeSet))
        .map(version -> version.segments().stream().map(live -> live.flatten(fields)).toList())
        .toList();
  }

  public GraphSnapshot share() {
    requireOpen(holders.getAndUpdate(count -> count == 0 ? 0 : count + 1));
    return this;
  }

  private static void requireOpen(int holderCount) {
    if (holderCount == 0) {
      throw new IllegalStateException("the snapshot is closed");
    }
  }

  @Override
  public void close() {
    if (holders.getAndUpdate(count -> Math.max(0, count - 1)) == 1) {
      leases.forEach(SegmentFiles.Lease::close);
    }
  }
}
