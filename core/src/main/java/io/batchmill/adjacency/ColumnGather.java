package io.batchmill.adjacency;

import org.jspecify.annotations.Nullable;

/**
 * Reads scattered edges. It collects offsets and then loads them in a loop of their own, because
 * the fewer the instructions between two loads, the more cache misses overlap.
 */
final class ColumnGather {
  private static final int LOADS_PER_PASS = 1 << 10;

  /** Reads the edges at the first offsets of a segment, each for the target of the same index. */
  interface Loader {
    void load(Segment segment, int[] offsets, int[] targets, int count);
  }

  private final Loader loader;
  private final RowGather rows;
  private final int[] offsets;

  /** For each offset, the index of its value. */
  private final int[] targets;

  private @Nullable Segment segment;
  private int count;

  ColumnGather(Loader loader, int size) {
    this.loader = loader;
    this.rows = new RowGather(loader);
    this.offsets = new int[Math.min(LOADS_PER_PASS, size + 1)];
    this.targets = new int[offsets.length];
  }

  /** Returns what reads the rows of plain segments for the same loader. */
  RowGather rows() {
    return rows;
  }

  /** Says which segment holds the edges that are added next. */
  void from(Segment next) {
    load();
    segment = next;
  }

  void add(int offset, int target) {
    offsets[count] = offset;
    targets[count] = target;
    if (++count == offsets.length) {
      load();
    }
  }

  /**
   * Adds those of {@code ranks[from..to)} that fall into a range of offsets, and returns how many
   * edges the range has.
   *
   * @param before how many edges of the row precede the range
   */
  int addWithin(long range, DeletionVector deleted, int before, int[] ranks, int from, int to) {
    int start = RowTable.start(range);
    int size = deleted.liveBetween(start, RowTable.end(range));
    boolean hasDeleted = size < RowTable.length(range);
    for (int at = from; at < to && size > 0; at++) {
      int rank = ranks[at] - before;
      int isWithin = (~rank & (rank - size)) >>> 31;
      offsets[count] =
          hasDeleted && isWithin == 1
              ? deleted.liveOffset(start, RowTable.end(range), rank)
              : start + rank;
      targets[count] = at;
      count += isWithin;
      if (count == offsets.length) {
        load();
      }
    }
    return size;
  }

  /** Reads the edges that are still waiting. */
  void load() {
    if (segment != null) {
      loader.load(segment, offsets, targets, count);
    }
    count = 0;
  }
}
