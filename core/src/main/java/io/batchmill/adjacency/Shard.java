package io.batchmill.adjacency;

import io.batchmill.random.Seeds;
import io.batchmill.state.Store;
import io.batchmill.state.TickBuffer;
import io.batchmill.window.Rows;
import io.batchmill.wire.StoredFormat;
import io.batchmill.wire.Table;
import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;

/** The edges of the nodes that hash to one shard, and the updates that wait for their tick. */
public final class Shard {
  private static final StoredFormat WAITING = new StoredFormat("waiting updates", 1);

  /** A log this short is not worth a merge. */
  private static final int FEW_ROWS = 256;

  private final Rules rules;
  private final Int2ObjectOpenHashMap<Lane> lanes = new Int2ObjectOpenHashMap<>();
  private final Lane noEdges;
  private final TickBuffer<Table> waiting;
  private final ShardLog log;
  private long windowStart = Long.MIN_VALUE;
  private boolean changed;

  public Shard(Rules rules, Store store, long heapBudget) {
    this.rules = rules;
    this.noEdges = new Lane(rules);
    this.waiting = new TickBuffer<>(store, WAITING, "updates", Table::read, heapBudget);
    this.log = new ShardLog(store);
    enterWindow(log.load(this::apply));
    changed = false;
  }

  /** The shard of a node, whatever its type. */
  public static int of(long node, int shards) {
    return Seeds.below(Seeds.scramble(node), shards);
  }

  public Lane lane(int lane) {
    return lanes.getOrDefault(lane, noEdges);
  }

  public void add(long tick, Updates updates) {
    waiting.add(tick, updates.table(), updates.size());
  }

  /** Applies the ticks up to this one, all of whose updates must have been added. */
  public void applyUpTo(long lastTick) {
    while (waiting.hasUpTo(lastTick)) {
      long tick = waiting.firstTick();
      enterWindowOf(tick);
      Updates updates = new Updates(Rows.inInputOrder(waiting.take(tick))).keeping(rules.kept());
      ShardLog.Entry entry = new ShardLog.Entry(windowStart, false, updates);
      apply(entry);
      log.append(entry);
      changed = true;
      mergeIfWasteful();
    }
  }

  private void apply(ShardLog.Entry entry) {
    enterWindow(entry.windowStart());
    entry
        .updates()
        .byLane()
        .forEach(
            (number, updates) -> {
              Lane lane = lanes.computeIfAbsent((int) number, (int unused) -> new Lane(rules));
              if (entry.settled()) {
                lane.restore(updates);
              } else {
                lane.apply(updates, oldestKept());
              }
            });
  }

  /**
   * Lets go of what a window no longer sees: expired edges, and those that earlier windows deleted.
   */
  public void enterWindowOf(long tick) {
    if (enterWindow(rules.windows().start(tick))) {
      mergeIfWasteful();
    }
  }

  /** Returns whether edges went. */
  private boolean enterWindow(long start) {
    if (start <= windowStart) {
      return false;
    }
    windowStart = start;
    if (!rules.timedDeletes() && rules.retention() == Rules.FOREVER) {
      return false;
    }
    long before = liveEdges();
    lanes.values().forEach(lane -> lane.enterWindow(oldestKept()));
    boolean lost = liveEdges() < before;
    changed |= lost;
    return lost;
  }

  private long oldestKept() {
    return rules.retention() == Rules.FOREVER ? Long.MIN_VALUE : windowStart - rules.retention();
  }

  /**
   * Replaces the log by the live edges once that halves it. It waits while edges are doomed,
   * because it would lose the times of their deletes.
   */
  private void mergeIfWasteful() {
    if (log.rows() > 2 * (liveEdges() + (long) ShardLog.ENTRY_ROWS * lanes.size()) + FEW_ROWS
        && lanes.values().stream().noneMatch(Lane::hasDoomed)) {
      log.clear();
      for (Int2ObjectMap.Entry<Lane> lane : lanes.int2ObjectEntrySet()) {
        lane.getValue()
            .export(
                lane.getIntKey(), adds -> log.append(new ShardLog.Entry(windowStart, true, adds)));
      }
    }
  }

  private long liveEdges() {
    long edges = 0;
    for (Lane lane : lanes.values()) {
      edges += lane.edges.size();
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
        lanes.values().stream().mapToLong(lane -> lane.edges.runs.used()).sum(),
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
