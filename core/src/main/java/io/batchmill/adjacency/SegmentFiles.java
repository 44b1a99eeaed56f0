package io.batchmill.adjacency;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/**
 * Writes a store's segments to the local disk, and frees each once it has been replaced and no
 * {@link Lease} from its lifetime is open. Any thread may close a lease.
 */
public final class SegmentFiles {
  private final Path folder;
  private final int minMappedEdges;
  final int maxEdges;

  /** The time of each segment's birth, on a clock that counts the leases. */
  private final Map<Segment, Long> inUse = new HashMap<>();

  private final List<Replaced> replaced = new ArrayList<>();
  private final NavigableMap<Long, Integer> openLeases = new TreeMap<>();
  private final List<SegmentFiles> parts = new ArrayList<>();
  private long clock;

  private record Replaced(Segment segment, long born, long died) {}

  /**
   * Small segments stay on the heap, because a file costs system calls and one of the process's
   * 65,530 mappings. The size of the largest bounds the heap that a compaction needs.
   */
  public SegmentFiles(Path folder) {
    this(folder, 1 << 13, 1 << 22);
  }

  public SegmentFiles(Path folder, int minMappedEdges, int maxEdges) {
    this.folder = folder;
    this.minMappedEdges = minMappedEdges;
    this.maxEdges = maxEdges;
  }

  /**
   * Returns files with leases of their own, so that one shard's lease keeps no other's segments.
   */
  synchronized SegmentFiles newPart() {
    SegmentFiles part = new SegmentFiles(folder, minMappedEdges, maxEdges);
    parts.add(part);
    return part;
  }

  /** Returns the most edges of a segment. Four features take about as much space as an edge. */
  int maxEdges(int featureCount) {
    return Math.max(1, maxEdges / (1 + featureCount / 4));
  }

  Segment write(
      LongArrayList nodes,
      IntArrayList ends,
      int featureCount,
      IntFunction<PackedColumn> columnOf) {
    boolean mapped = ends.getInt(ends.size() - 1) * (1L + featureCount / 4) >= minMappedEdges;
    Segment segment = new Segment(mapped ? folder : null, nodes, ends, featureCount, columnOf);
    if (mapped) {
      synchronized (this) {
        inUse.put(segment, clock);
      }
    }
    return segment;
  }

  /** Records that no later lease needs the segment. */
  synchronized void retire(Segment segment) {
    Long born = inUse.remove(segment);
    if (born != null) {
      Replaced old = new Replaced(segment, born, clock);
      if (!freeIfUnleased(old)) {
        replaced.add(old);
      }
    }
  }

  /** Retires every segment, also those that a failed compaction left. */
  synchronized void retireAll() {
    List.copyOf(inUse.keySet()).forEach(this::retire);
    parts.forEach(SegmentFiles::retireAll);
  }

  private boolean freeIfUnleased(Replaced old) {
    boolean isFree = openLeases.subMap(old.born, old.died).isEmpty();
    if (isFree) {
      old.segment.close();
    }
    return isFree;
  }

  /** Returns the size of all files that are mapped, with those that only a lease keeps. */
  public synchronized long mappedBytes() {
    return Stream.concat(inUse.keySet().stream(), replaced.stream().map(Replaced::segment))
            .mapToLong(Segment::mappedBytes)
            .sum()
        + parts.stream().mapToLong(SegmentFiles::mappedBytes).sum();
  }

  /** Keeps the segments that are now in use mapped until the lease is closed. */
  synchronized Lease lease() {
    return new Lease(clock++).share();
  }

  /** A hold on the segments of one moment, which must be closed once for each time it is shared. */
  final class Lease {
    private final long time;

    private Lease(long time) {
      this.time = time;
    }

    Lease share() {
      synchronized (SegmentFiles.this) {
        openLeases.merge(time, 1, Integer::sum);
      }
      return this;
    }

    void close() {
      synchronized (SegmentFiles.this) {
        if (openLeases.merge(time, -1, Integer::sum) == 0) {
          openLeases.remove(time);
          replaced.removeIf(SegmentFiles.this::freeIfUnleased);
        }
      }
    }
  }
}
