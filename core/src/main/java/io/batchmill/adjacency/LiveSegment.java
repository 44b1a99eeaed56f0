package io.batchmill.adjacency;

import it.unimi.dsi.fastutil.ints.IntList;

/**
 * A segment without its deleted edges, as one version of an edge set has it.
 *
 * @param run is shared by the segments that one compaction wrote, among which a node is usually in
 *     only one
 * @param expired how many edges, in the segment's order of expiry, have expired
 */
record LiveSegment(Segment segment, long run, DeletionVector deleted, int expired) {
  LiveSegment(Segment segment, long run) {
    this(segment, run, DeletionVector.NONE, 0);
  }

  int size() {
    return segment.size - deleted.size();
  }

  LiveSegment without(IntList offsets, int nowExpired) {
    return new LiveSegment(segment, run, deleted.with(offsets, segment.size), nowExpired);
  }
}
