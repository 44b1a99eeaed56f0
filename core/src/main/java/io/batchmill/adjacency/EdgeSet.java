package io.batchmill.adjacency;

import io.batchmill.columnar.Column;
import io.batchmill.columnar.Table;
import it.unimi.dsi.fastutil.ints.Int2ObjectAVLTreeMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import it.unimi.dsi.fastutil.longs.Long2LongMap;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.IntPredicate;
import java.util.function.IntToLongFunction;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Writes the edges of one shard that are read together, such as those of one relation. Adds become
 * new {@link Segment}s, and deletes go into {@link DeletionVector}s, so every {@link #version}
 * stays as it was.
 */
final class EdgeSet {
  private final AdjacencySettings settings;
  private final Expiry expiry;
  private final SegmentFiles files;

  /** Is told each node that loses an edge, or is null if nobody asks. */
  private @Nullable LongConsumer onRemoval;

  /** Adds wait here until they are read, so that a restore sorts many ticks at once. */
  private final List<Table> unwritten = new ArrayList<>();

  private long unwrittenRows;
  private EdgeSetVersion version;
  private long nextSequence;
  private long nextRun;

  EdgeSet(AdjacencySettings settings, SegmentFiles files) {
    this.settings = settings;
    this.expiry = new Expiry(settings);
    this.files = files;
    this.version = new EdgeSetVersion(settings.order(), List.of(), new LongAdder());
  }

  void reportRemovalsTo(LongConsumer listener) {
    onRemoval = listener;
  }

  EdgeSetVersion version() {
    if (unwrittenRows > 0) {
      Table rows = Table.concat(unwritten);
      unwritten.clear();
      unwrittenRows = 0;
      rows.forEachSlice(files.maxEdges(EdgeRows.featureCount(rows)), this::writeSegment);
    }
    return version;
  }

  /** Applies updates, which are in input order, in the window that starts at the given time. */
  void apply(EdgeUpdates updates, long windowStart) {
    if (!updates.hasDeletes() && settings.duplicates() == AdjacencySettings.Duplicates.KEEP) {
      append(unexpired(numbered(updates), windowStart));
      return;
    }
    expire(windowStart);
    UpdateResolver resolver = new UpdateResolver(updates, settings.duplicates(), version());
    apply(updates.with(EdgeField.WEIGHT, resolver.weights()), resolver, windowStart);
  }

  /** Applies rows of node features, and returns {@link FeatureResolver#nextStoredAt} of each. */
  IntToLongFunction applyFeatures(EdgeUpdates rows, long windowStart) {
    expire(windowStart);
    FeatureResolver resolver = new FeatureResolver(rows, version());
    apply(rows, resolver, windowStart);
    return resolver::nextStoredAt;
  }

  private void apply(EdgeUpdates updates, Removals resolver, long windowStart) {
    if (settings.softDeletes()) {
      softDelete(resolver.removedEdges(), windowStart);
    } else {
      remove(resolver.removedEdges().keySet().toLongArray());
    }
    Table rows = numbered(updates);
    if (settings.softDeletes()) {
      rows = withDeletes(rows, resolver::removedAt, windowStart);
    }
    IntPredicate isKept =
        row ->
            updates.operation(row) == EdgeUpdates.ADD
                && (settings.softDeletes() || resolver.removedAt(row) == Long.MAX_VALUE);
    append(unexpired(rows.filter(isKept), windowStart));
  }

  /** Appends edges that were exported. Their duplicates are already resolved. */
  void restore(EdgeUpdates edges) {
    Table rows = edges.isExported() ? edges.toRows() : numbered(edges);
    nextSequence = Math.max(nextSequence, rows.column(EdgeRows.SEQUENCE).max() + 1);
    append(rows);
  }

  private Table numbered(EdgeUpdates adds) {
    if (settings.order() == EdgeOrder.ARRIVAL) {
      return adds.toRows();
    }
    nextSequence += adds.size();
    return adds.toRows()
        .with(EdgeRows.SEQUENCE, Column.range(nextSequence - adds.size(), adds.size()));
  }

  private Table unexpired(Table rows, long windowStart) {
    if (!settings.retention().isLimited()) {
      return rows;
    }
    Column times = EdgeField.TIME.columnIn(rows);
    Column relations = EdgeField.RELATION.columnIn(rows);
    return rows.filter(row -> expiry.of(times.get(row), relations.get(row), 0, 0) >= windowStart);
  }

  /** Appends a table of {@link EdgeRows}. */
  void append(Table rows) {
    if (unwrittenRows + rows.estimatedSize() > files.maxEdges / 2) {
      version();
    }
    if (rows.size() > 0) {
      unwritten.add(rows);
      unwrittenRows += rows.estimatedSize();
    }
  }

  private void writeSegment(Table rows) {
    List<LiveSegment> segments = new ArrayList<>(version.segments());
    segments.add(new LiveSegment(SegmentSorter.sort(rows, settings.order(), files), nextRun++));
    version = version.with(segments);
    merge(CompactionPolicy.firstToMerge(segments), segments.size(), nextRun++);
  }

  private void merge(int from, int to, long run) {
    if (from == to) {
      return;
    }
    List<LiveSegment> segments = new ArrayList<>(version.segments());
    List<LiveSegment> old = version.segments().subList(from, to);
    List<Segment> merged = SegmentMerger.merge(version.with(old), files);
    segments.subList(from, to).clear();
    segments.addAll(from, merged.stream().map(segment -> new LiveSegment(segment, run)).toList());
    version = version.with(segments);
    old.forEach(replaced -> files.retire(replaced.segment()));
  }

  /**
   * Merges all segments if reads have made that worthwhile, and returns the edges that it wrote.
   */
  long compactForReads() {
    if (!CompactionPolicy.hasPaidForFullMerge(version())) {
      return 0;
    }
    version.extraReads().reset();
    // The reads may have been of an earlier version.
    if (version.extraReadsPerLookup() == 0) {
      return 0;
    }
    merge(0, version.segments().size(), nextRun++);
    return version.size();
  }

  /** Replaces each edge by a copy that has the time of its delete, unless it has an earlier one. */
  private void softDelete(Long2LongMap timeByAddress, long windowStart) {
    EdgeSetVersion before = version;
    LongArrayList replaced = new LongArrayList();
    List<Table> copies = new ArrayList<>();
    bySegment(timeByAddress.keySet().toLongArray())
        .forEach(
            (index, all) -> {
              Segment segment = before.segments().get(index).segment();
              IntToLongFunction deleteTime = at -> timeByAddress.get(NodeEdges.address(index, at));
              int[] offsets =
                  all.intStream()
                      .filter(at -> deleteTime.applyAsLong(at) < segment.deletedAt(at))
                      .toArray();
              Arrays.stream(offsets).forEach(at -> replaced.add(NodeEdges.address(index, at)));
              Column nodes = Column.of(offsets.length, i -> segment.rowTable.nodeOf(offsets[i]));
              copies.add(
                  withDeletes(
                      segment.rows(offsets, nodes),
                      row -> deleteTime.applyAsLong(offsets[row]),
                      windowStart));
            });
    remove(replaced.toLongArray());
    copies.forEach(this::append);
  }

  /** Marks the rows that have a time of delete. One that was deleted before keeps that window. */
  private Table withDeletes(Table rows, IntToLongFunction deletedAt, long windowStart) {
    Column times = EdgeField.TIME.columnIn(rows);
    long[] lifetimes = rows.column(EdgeRows.LIFETIME).toLongs();
    long[] windowsLived = rows.column(EdgeRows.WINDOWS_LIVED).toLongs();
    for (int row = 0; row < lifetimes.length; row++) {
      if (deletedAt.applyAsLong(row) != Long.MAX_VALUE) {
        if (lifetimes[row] == 0) {
          windowsLived[row] =
              EdgeRows.windowsLived(settings.windows(), times.get(row), windowStart);
        }
        lifetimes[row] = EdgeRows.lifetime(times.get(row), deletedAt.applyAsLong(row));
      }
    }
    return rows.with(EdgeRows.LIFETIME, Column.of(lifetimes))
        .with(EdgeRows.WINDOWS_LIVED, Column.of(windowsLived));
  }

  /** Removes the edges at distinct addresses of the present version. */
  void remove(long[] addresses) {
    if (addresses.length > 0) {
      List<LiveSegment> segments = new ArrayList<>(version.segments());
      bySegment(addresses)
          .forEach(
              (index, offsets) -> {
                LiveSegment live = segments.get(index);
                segments.set(index, without(live, offsets, live.expired()));
              });
      replaceSegments(segments);
    }
  }

  private static Map<Integer, IntList> bySegment(long[] addresses) {
    Int2ObjectMap<IntList> offsets = new Int2ObjectAVLTreeMap<>();
    for (long address : addresses) {
      offsets
          .computeIfAbsent(NodeEdges.segmentOf(address), (int unused) -> new IntArrayList())
          .add(NodeEdges.offsetOf(address));
    }
    return offsets;
  }

  private LiveSegment without(LiveSegment live, IntList offsets, int expired) {
    for (int i = 0; onRemoval != null && i < offsets.size(); i++) {
      onRemoval.accept(live.segment().rowTable.nodeOf(offsets.getInt(i)));
    }
    return live.without(offsets, expired);
  }

  private void replaceSegments(List<LiveSegment> segments) {
    version = version.with(segments);
    for (int i = segments.size() - 1; i >= 0; i--) {
      if (CompactionPolicy.isMostlyDeleted(segments.get(i))) {
        merge(i, i + 1, segments.get(i).run());
      }
    }
  }

  /** Removes the edges that a window with this start no longer keeps. Returns whether any were. */
  boolean expire(long windowStart) {
    if (!settings.softDeletes() && !settings.retention().isLimited()) {
      return false;
    }
    List<LiveSegment> segments = new ArrayList<>(version().segments());
    segments.replaceAll(live -> withoutExpired(live, windowStart));
    boolean changed = !segments.equals(version.segments());
    if (changed) {
      replaceSegments(segments);
    }
    return changed;
  }

  private LiveSegment withoutExpired(LiveSegment live, long windowStart) {
    Segment segment = live.segment();
    if (expiry.earliestIn(segment) >= windowStart) {
      return live;
    }
    PackedColumn order = segment.expiryOrder(offset -> expiry.of(segment, offset));
    IntArrayList offsets = new IntArrayList();
    int next = live.expired();
    for (; next < segment.size && expiry.of(segment, order.getInt(next)) < windowStart; next++) {
      if (!live.deleted().contains(order.getInt(next))) {
        offsets.add(order.getInt(next));
      }
    }
    return next == live.expired() ? live : without(live, offsets, next);
  }
}
