package io.batchmill.adjacency;

import java.util.List;

/** Chooses which segments of an edge set to merge. No choice changes what a reader sees. */
final class CompactionPolicy {
  /** Each run is kept this many times as large as all newer ones, so there are only a few. */
  private static final int SIZE_RATIO = 2;

  /** About as many edges can be merged in the time that a sampler loses by one extra read. */
  private static final int EDGES_PER_READ = 8;

  private CompactionPolicy() {}

  /** Returns the first of the segments to merge after an append, or their count for no merge. */
  static int firstToMerge(List<LiveSegment> segments) {
    int first = segments.size();
    int runs = 0;
    for (long newer = 0; first > 0; runs++) {
      int start = first;
      long size = 0;
      while (start > 0 && segments.get(start - 1).run() == segments.get(first - 1).run()) {
        size += segments.get(--start).size();
      }
      if (runs > 0 && size > SIZE_RATIO * newer) {
        break;
      }
      newer += size;
      first = start;
    }
    return runs > 1 ? first : segments.size();
  }

  /** Whether a segment is rewritten without its deleted edges. */
  static boolean isMostlyDeleted(LiveSegment segment) {
    return segment.deleted().size() > segment.size();
  }

  /** Whether readers have lost as much time as it takes to merge everything into one run. */
  static boolean hasPaidForFullMerge(EdgeSetVersion edges) {
    long reads = edges.extraReads().sum();
    return reads > 0 && reads * EDGES_PER_READ > edges.size();
  }
}
