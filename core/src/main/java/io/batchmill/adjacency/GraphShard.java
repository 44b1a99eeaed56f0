package io.batchmill.adjacency;

import io.batchmill.block.RowBlock;
import io.batchmill.columnar.Table;
import io.batchmill.random.Seeds;
import io.batchmill.state.StateStore;
import io.batchmill.state.TickBuffer;
import io.batchmill.wire.StoredFormat;
import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;

/** The edges of the nodes that hash to one shard, and the updates that wait for their tick. */
public final class GraphShard {
  private static final StoredFormat WAITING = new StoredFormat("waiting updates", 1);

  /** A log this short is not worth a merge. */
  private static final int FEW_ROWS = 256;

  private final AdjacencySettings settings;
  private final Int2ObjectOpenHashMap<EdgeSet> edgeSets = new Int2ObjectOpenHashMap<>();
  private final EdgeSet noEdges;
  private final TickBuffer<Table> waiting;
  private final ShardChangelog log;
  private long windowStart = Long.MIN_VALUE;
  private boolean changed;

  public GraphShard(AdjacencySettings settings, StateStore store, long heapBudget) {
    this.settings = settings;
    this.noEdges = new EdgeSet(settings);
    this.waiting = new TickBuffer<>(store, WAITING, "updates", Table::read, heapBudget);
    this.log = new ShardChangelog(store);
    enterWindow(log.load(this::apply));
    changed = false;
  }

  /** The shard of a node, whatever its type. */
  public static int of(long node, int shards) {
    return Seeds.below(Seeds.scramble(node), shards);
  }

  public EdgeSet edgeSet(int edgeSet) {
    return edgeSets.getOrDefault(edgeSet, noEdges);
  }

  public void add(long tick, EdgeUpdates updates) {
    waiting.add(tick, updates.table(), updates.size());
  }

  /** Applies the ticks up to this one, all of whose updates must have been added. */
  public void applyUpTo(long lastTick) {
    while (waiting.hasUpTo(lastTick)) {
      long tick = waiting.firstTick();
      enterWindowOf(tick);
      EdgeUpdates updates =
          new EdgeUpdates(RowBlock.inInputOrder(waiting.take(tick))).keeping(settings.kept());
      ShardChangelog.Entry entry = new ShardChangelog.Entry(windowStart, false, updates);
      apply(entry);
      log.append(entry);
      changed = true;
      mergeIfWasteful();
    }
  }

  private void apply(ShardChangelog.Entry entry) {
    enterWindow(entry.windowStart());
    entry
        .updates()
        .byLane()
        .forEach(
            (number, updates) -> {
              EdgeSet edgeSet =
                  edgeSets.computeIfAbsent((int) number, (int unused) -> new EdgeSet(settings));
              if (entry.settled()) {
                edgeSet.restore(updates);
              } else {
                edgeSet.apply(updates, oldestKept());
              }
            });
  }

  /**
   * Lets go of what a window no longer sees: expired edges, and those that earlier windows deleted.
   */
  public void enterWindowOf(long tick) {
    if (enterWindow(settings.windows().start(tick))) {
      mergeIfWasteful();
    }
  }

  /** Returns whether edges went. */
  private boolean enterWindow(long start) {
    if (start <= windowStart) {
      return false;
    }
    windowStart = start;
    if (!settings.timedDeletes() && settings.retention() == AdjacencySettings.FOREVER) {
      return false;
    }
    long before = liveEdges();
    edgeSets.values().forEach(edgeSet -> edgeSet.enterWindow(oldestKept()));
    boolean lost = liveEdges() < before;
    changed |= lost;
    return lost;
  }

  private long oldestKept() {
    return settings.retention() == AdjacencySettings.FOREVER
        ? Long.MIN_VALUE
        : windowStart - settings.retention();
  }

  /**
   * Replaces the log by the live edges once that halves it. It waits while edges are doomed,
   * because it would lose the times of their deletes.
   */
  private void mergeIfWasteful() {
    if (log.rows()
            > 2 * (liveEdges() + (long) ShardChangelog.ENTRY_ROWS * edgeSets.size()) + FEW_ROWS
        && edgeSets.values().stream().noneMatch(EdgeSet::hasDoomed)) {
      log.clear();
      for (Int2ObjectMap.Entry<EdgeSet> edgeSet : edgeSets.int2ObjectEntrySet()) {
        edgeSet
            .getValue()
            .export(
                edgeSet.getIntKey(),
                adds -> log.append(new ShardChangelog.Entry(windowStart, true, adds)));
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
   * How much a shard holds. A node counts once for each lane in which it has edges, or had some of
   * late.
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
        edgeSets.values().stream().mapToLong(edgeSet -> edgeSet.edges.runs.used()).sum(),
        log.segments(),
        log.bytes());
  }

  public void save() {
    waiting.save();
    if (changed) {
      log.save(windowStart);
      changed = false;
    }
  }
}
