package io.batchmill.adjacency;

import io.batchmill.block.RowBlock;
import io.batchmill.columnar.Column;
import io.batchmill.columnar.Table;
import io.batchmill.state.StateStore;
import io.batchmill.state.TickBuffer;
import io.batchmill.wire.StoredFormat;
import it.unimi.dsi.fastutil.ints.Int2ObjectAVLTreeMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Writes the edges of the nodes that hash to one shard. Updates are buffered until their tick is
 * applied, and are then appended to a {@link ShardChangelog}, from which the shard is restored.
 */
final class GraphShard {
  private static final StoredFormat PENDING_FORMAT = new StoredFormat("waiting updates", 2);

  /** A changelog with fewer rows is not worth compacting. */
  private static final int MIN_ROWS_TO_COMPACT = 256;

  final TickBuffer<Table> pendingUpdates;
  private final AdjacencySettings settings;
  private final SegmentFiles files;
  private final Int2ObjectMap<EdgeSet> edgeSets = new Int2ObjectAVLTreeMap<>();
  private final ShardChangelog changelog;
  private @Nullable NodeTracker nodes;
  private @Nullable DegreeTracker degrees;
  GraphStore.@Nullable FeatureListener featureListener;
  private long appliedTick;
  private long windowStart = Long.MIN_VALUE;
  private boolean unsaved;

  /** Is null while the edge sets have changed since it was made. */
  private @Nullable ShardVersion version;

  private ShardVersion atWindowStart = ShardVersion.EMPTY;
  private SegmentFiles.@Nullable Lease windowStartLease;

  GraphShard(AdjacencySettings settings, StateStore store, SegmentFiles files, long heapBudget) {
    this.settings = settings;
    this.files = files;
    this.pendingUpdates =
        new TickBuffer<>(store, PENDING_FORMAT, "updates", Table::read, heapBudget);
    this.changelog = new ShardChangelog(store);
    long savedWindow = changelog.savedWindowStart();
    changelog.replay(
        entry -> {
          // Entering the earlier windows would only slow the replay down.
          if (!entry.compacted() && entry.windowStart() == savedWindow) {
            moveTo(savedWindow);
          }
          apply(entry);
        });
    moveTo(savedWindow);
    version();
    // The changelog has the changes of the nodes too, so they are only tracked from here on.
    if (settings.nodeTypes() != null) {
      nodes = new NodeTracker(settings.nodeTypes(), settings.retention().isLimited(), edgeSets);
      edgeSets.forEach(nodes::watch);
      degrees = new DegreeTracker(edgeSets, nodes);
    }
    unsaved = false;
  }

  /** Applies the first buffered tick, and reports the nodes that appear or expire. */
  void applyFirstTick(Consumer<EdgeUpdates> nodeChanges) {
    long tick = pendingUpdates.firstTick();
    appliedTick = tick;
    boolean isImport = tick == GraphStore.IMPORT_TICK;
    if (!isImport) {
      enterWindowOf(tick, nodeChanges);
    }
    EdgeUpdates updates = new EdgeUpdates(RowBlock.inInputOrder(pendingUpdates.take(tick)));
    if (nodes != null) {
      // Only reads as of a time need to know when within its window a node appeared.
      nodes.observe(
          updates,
          isImport || settings.softDeletes()
              ? updates.field(EdgeField.TIME)
              : Column.constant(updates.size(), windowStart));
    }
    if (isImport) {
      updates = updates.withoutNodes();
    }
    if (updates.size() > 0) {
      logAndApply(updates.withOnly(settings.storedFields()));
    }
    applyNodeChanges(!settings.hidesOwnWindow(), nodeChanges);
    version();
    if (!settings.keepsWindowStart()) {
      compactChangelogIfWasteful();
    }
  }

  private void logAndApply(EdgeUpdates updates) {
    ShardChangelog.Entry entry = new ShardChangelog.Entry(windowStart, false, updates);
    apply(entry);
    changelog.append(entry);
    unsaved = true;
  }

  private void applyNodeChanges(boolean withDegrees, Consumer<EdgeUpdates> nodeChanges) {
    if (nodes != null) {
      applyAndReport(nodes.takeChanges(), nodeChanges);
    }
    if (degrees != null && withDegrees) {
      applyAndReport(degrees.takeChanges(), nodeChanges);
    }
  }

  private void applyAndReport(List<EdgeUpdates> changes, Consumer<EdgeUpdates> nodeChanges) {
    for (EdgeUpdates change : changes) {
      logAndApply(change);
      nodeChanges.accept(change);
    }
  }

  private void apply(ShardChangelog.Entry entry) {
    version = null;
    entry
        .updates()
        .byEdgeSet()
        .forEach(
            (number, updates) -> {
              EdgeSet edgeSet = edgeSets.computeIfAbsent((int) number, this::newEdgeSet);
              if (entry.compacted()) {
                edgeSet.restore(updates);
              } else if (EdgeSetRole.of(number) == EdgeSetRole.FEATURES) {
                IntToLongFunction until = edgeSet.applyFeatures(updates, entry.windowStart());
                if (featureListener != null) {
                  featureListener.accept(appliedTick, updates, until);
                }
              } else {
                edgeSet.apply(updates, entry.windowStart());
              }
              if (degrees != null && EdgeSetRole.of(number) == EdgeSetRole.COUNTED) {
                degrees.touch(number, updates.nodes());
              } else if (degrees != null && EdgeSetRole.of(number) == EdgeSetRole.HELD_OUT_PAIRS) {
                degrees.touchHeldOut(EdgeSetRole.indexOf(number), updates.nodes());
              }
            });
  }

  private EdgeSet newEdgeSet(int number) {
    EdgeSet edgeSet = new EdgeSet(settings.of(EdgeSetRole.of(number)), files);
    if (nodes != null) {
      nodes.watch(number, edgeSet);
    }
    if (degrees != null) {
      degrees.watch(number, edgeSet);
    }
    return edgeSet;
  }

  /** Moves on to the window of a tick, which removes what has expired. */
  void enterWindowOf(long tick, Consumer<EdgeUpdates> nodeChanges) {
    if (moveTo(settings.windows().start(tick))) {
      applyNodeChanges(true, nodeChanges);
      compactChangelogIfWasteful();
    }
  }

  private boolean moveTo(long start) {
    if (start <= windowStart) {
      return false;
    }
    windowStart = start;
    for (EdgeSet edgeSet : edgeSets.values()) {
      if (edgeSet.expire(start)) {
        version = null;
        unsaved = true;
      }
    }
    if (settings.keepsWindowStart()) {
      releaseWindowStart();
      // Later in the window, the old segments would have to stay beside the merged ones.
      compactForReads();
      atWindowStart = version();
      windowStartLease = files.lease();
    }
    return true;
  }

  void releaseWindowStart() {
    if (windowStartLease != null) {
      windowStartLease.close();
      windowStartLease = null;
    }
  }

  /** Returns the edges that it merged. */
  long compactForReads() {
    long merged = 0;
    for (EdgeSet edgeSet : edgeSets.values()) {
      EdgeSetVersion before = edgeSet.version();
      merged += edgeSet.compactForReads();
      version = before.equals(edgeSet.version()) ? version : null;
    }
    return merged;
  }

  /** Replaces the changelog by the stored edges once that would halve it. */
  private void compactChangelogIfWasteful() {
    long rows = MIN_ROWS_TO_COMPACT;
    for (EdgeSet edgeSet : edgeSets.values()) {
      EdgeSetVersion edges = edgeSet.version();
      rows +=
          2 * (edges.size() + (long) ShardChangelog.ENTRY_OVERHEAD_ROWS * edges.segments().size());
    }
    if (changelog.rows() > rows) {
      changelog.clear();
      export(
          number -> true,
          edges -> changelog.append(new ShardChangelog.Entry(windowStart, true, edges)));
      unsaved = true;
    }
  }

  /** Emits the edges of some edge sets as adds. */
  void export(IntPredicate isWanted, Consumer<EdgeUpdates> out) {
    edgeSets.forEach(
        (number, edgeSet) -> {
          if (isWanted.test(number)) {
            edgeSet
                .version()
                .export(
                    ShardChangelog.SEGMENT_ROWS,
                    rows -> out.accept(EdgeUpdates.exported(number, rows)));
          }
        });
  }

  ShardVersion version() {
    if (version == null) {
      Int2ObjectMap<EdgeSetVersion> versions = new Int2ObjectOpenHashMap<>(edgeSets.size());
      edgeSets.forEach((number, edgeSet) -> versions.put((int) number, edgeSet.version()));
      version = new ShardVersion(versions);
    }
    return version;
  }

  ShardVersion atWindowStart() {
    return atWindowStart;
  }

  /** Passes on the leases that keep the last {@link #version} and that at the window's start. */
  void lease(Consumer<SegmentFiles.Lease> out) {
    out.accept(files.lease());
    if (windowStartLease != null) {
      out.accept(windowStartLease.share());
    }
  }

  long storedBytes() {
    return changelog.bytes();
  }

  /** Empties the changelog, so that a restore finds no edges. */
  void forget() {
    changelog.clear();
    unsaved = true;
  }

  void save() {
    pendingUpdates.save();
    if (unsaved) {
      changelog.save(windowStart);
      unsaved = false;
    }
  }
}
