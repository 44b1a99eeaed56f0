package io.batchmill.adjacency;

import java.util.List;
import java.util.function.Consumer;

/**
 * Some edges of the rows of {@link Neighbourhoods}. They are read segment by segment, and their
 * fields are returned in row order.
 */
public final class SelectedEdges {
  private final List<EdgeSetVersion> edgeSets;
  private final int[] starts;
  private final Consumer<ColumnGather> listEdges;

  SelectedEdges(List<EdgeSetVersion> edgeSets, int[] starts, Consumer<ColumnGather> listEdges) {
    this.edgeSets = edgeSets;
    this.starts = starts;
    this.listEdges = listEdges;
  }

  /** Returns where each row's edges start, and where the last row's end. */
  public int[] starts() {
    return starts;
  }

  public int size() {
    return starts[starts.length - 1];
  }

  /**
   * Returns true if every edge is known to have this value in the field. It reads no edge, so false
   * means unknown.
   */
  public boolean allHave(EdgeField field, long value) {
    return edgeSets.stream()
        .flatMap(edgeSet -> edgeSet.segments().stream())
        .allMatch(live -> live.segment().column(field.index).holdsOnly(value));
  }

  public long[] read(EdgeField field) {
    ColumnGather gather = new ColumnGather(field, size());
    listEdges.accept(gather);
    return gather.finish();
  }
}
