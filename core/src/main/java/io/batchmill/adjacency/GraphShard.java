package io.batchmill.adjacency;

import io.batchmill.block.RowBlock;
import io.batchmill.columnar.Table;
import io.batchmill.random.Seeds;
import io.batchmill.state.StateStore;
import io.batchmill.state.TickBuffer;
import io.batchmill.wire.StoredFormat;
import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;

/**
 * Holds the edges of the nodes that hash to one shard. Updates are buffered until their tick is
 * applied, and are then appended to a {@link ShardChangelog}, from which the shard is restored.
 */
public final class GraphShard {
  private static final StoredFormat PENDING_FORMAT = new StoredFormat("waiting updates", 1);

  /** A changelog with fewer rows is not worth compacting. */
  private static final int MIN_ROWS_TO_COMPACT = 256;

  private final AdjacencySettings settings;
  private final Int2ObjectOpenHashMap<EdgeSet> edgeSets = new Int2ObjectOpenHashMap<>();
  private final EdgeSet noEdges;
  private final TickBuffer<Table> pendingUpdates;
  private final ShardChangelog changelog;
  private long windowStart = Long.MIN_VALUE;
  private boolean changed;

  public GraphShard(AdjacencySettings settings, StateStore store, long heapBudget) {
    this.settings = settings;
    this.noEdges = new EdgeSet(settings);
    this.pendingUpdates =
        new TickBuffer<>(store, PENDING_FORMAT, "updates", Table::read, heapBudget);
    this.changelog = new ShardChangelog(store);
    enterWindow(changelog.load(this::apply));
    changed = false;
  }

  /** Returns the shard of a node. It depends on the id alone, not on the node's type. */
  public static int shardOf(long node, int shards) {
    return Seeds.below(Seeds.scramble(node), shards);
  }

  EdgeSet edgeSet(int number) {
    return edgeSets.getOrDefault(number, noEdges);
  }

  public void add(long tick, EdgeUpdates updates) {
    pendingUpdates.add(tick, updates.table(), updates.size());
  }

  /** Applies the buffered updates up to this tick. All of them must have been added. */
  public void applyUpTo(long lastTick) {
    while (pendingUpdates.hasUpTo(lastTick)) {
      long tick = pendingUpdates.firstTick();
      enterWindowOf(tick);
      EdgeUpdates updates =
          new EdgeUpdates(RowBlock.inInputOrder(pendingUpdates.take(tick)))
              .withOnly(settings.storedFields());
      ShardChangelog.Entry entry = new ShardChangelog.Entry(windowStart, false, updates);
      apply(entry);
      changelog.append(entry);
      changed = true;
      compactIfWasteful();
    }
  }

  private void apply(ShardChangelog.Entry entry) {
    enterWindow(entry.windowStart());
    entry
        .updates()
        .byEdgeSet()
        .forEach(
            (number, updates) -> {
              EdgeSet edgeSet =
                  edgeSets.computeIfAbsent((int) number, (int unused) -> new EdgeSet(settings));
              if (entry.compacted()) {
                edgeSet.restore(updates);
              } else {
                edgeSet.apply(updates, oldestKept());
              }
            });
  }

  /**
   * Moves on to the window of a tick, which removes expired edges and those that earlier windows
   * soft-deleted.
   */
  public void enterWindowOf(long tick) {
    if (enterWindow(settings.windows().start(tick))) {
      compactIfWasteful();
    }
  }

  /** Returns whether any edges were removed. */
  private boolean enterWindow(long start) {
    if (start <= windowStart) {
      return false;
    }
    windowStart = start;
    if (!settings.softDeletes() && settings.retention() == AdjacencySettings.FOREVER) {
      return false;
    }
    long before = liveEdges();
    edgeSets.values().forEach(edgeSet -> edgeSet.enterWindow(oldestKept()));
    boolean removed = liveEdges() < before;
    changed |= removed;
    return removed;
  }

  private long oldestKept() {
    return settings.retention() == AdjacencySettings.FOREVER
        ? Long.MIN_VALUE
        : windowStart - settings.retention();
  }

  /**
   * Replaces the changelog by the live edges once that would halve it. It waits while there are
   * soft-deleted edges, because the times of their deletes would be lost.
   */
  private void compactIfWasteful() {
    if (changelog.rows()
            > 2 * (liveEdges() + (long) ShardChangelog.ENTRY_OVERHEAD_ROWS * edgeSets.size())
                + MIN_ROWS_TO_COMPACT
        && edgeSets.values().stream().noneMatch(EdgeSet::hasSoftDeletes)) {
      changelog.clear();
      for (Int2ObjectMap.Entry<EdgeSet> edgeSet : edgeSets.int2ObjectEntrySet()) {
        edgeSet
            .getValue()
            .export(
                edgeSet.getIntKey(),
                adds -> changelog.append(new ShardChangelog.Entry(windowStart, true, adds)));
      }
    }
  }

  private long liveEdges() {
    long edges = 0;
    for (EdgeSet edgeSet : edgeSets.values()) {
      edges += edgeSet.edges.size();
    }
    return edges;
  }

  /**
   * The size of a shard, for metrics. A node counts once for each edge set in which it has edges,
   * and may go on counting for a while after it has lost them.
   */
  public record Size(long edges, long nodes, long segments, long storedBytes) {
    public Size plus(Size other) {
      return new Size(
          edges + other.edges,
          nodes + other.nodes,
          segments + other.segments,
          storedBytes + other.storedBytes);
    }
  }

  public Size size() {
    return new Size(
        liveEdges(),
        edgeSets.values().stream().mapToLong(edgeSet -> edgeSet.edges.rowPointers.used()).sum(),
        changelog.segments(),
        changelog.bytes());
  }

  public void save() {
    pendingUpdates.save();
    if (changed) {
      changelog.save(windowStart);
      changed = false;
    }
  }
}
