package io.batchmill.graph;

import io.batchmill.block.RowBlock;
import io.batchmill.columnar.Column;
import io.batchmill.columnar.Table;
import io.batchmill.counts.Counts;
import io.batchmill.feed.Feed;
import io.batchmill.state.StateStore;
import io.batchmill.wire.StoredFormat;
import io.batchmill.wire.WireReader;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Records when each node first appeared, so that under {@code before-target} no negative comes from
 * a target's future. It tells each target how many nodes appeared after it. Ordinals are given in
 * order of appearance, so those nodes are the highest ordinals.
 */
final class NodeAppearances implements Feed.PanePreparer {
  private static final StoredFormat FORMAT = new StoredFormat("node appearances", 1);
  private static final int PAGE_NODES = 1 << 16;

  private final GraphSettings graph;
  private final StateStore store;

  /** The time of appearance by node type, then by ordinal. Each list is sorted. */
  private final List<LongArrayList> times;

  private final int[] savedCounts;
  private int pages;

  NodeAppearances(GraphSettings graph, StateStore store) {
    this.graph = graph;
    this.store = store;
    this.times =
        Stream.generate(LongArrayList::new).limit(graph.schema().nodeTypes().size()).toList();
    for (Optional<WireReader> page = store.find(FORMAT, pageName());
        page.isPresent();
        page = store.find(FORMAT, pageName())) {
      LongArrayList ofType = times.get(page.get().getInt());
      ofType.addElements(ofType.size(), Column.read(page.get()).toLongs());
      pages++;
    }
    this.savedCounts = times.stream().mapToInt(LongArrayList::size).toArray();
  }

  @Override
  public Table prepare(RowBlock pane, Counts counts) {
    recordNewNodes(pane);
    Table targets =
        pane.table()
            .where(EdgeColumns.NEW_NODE_FLAGS, flags -> (flags & EdgeColumns.NOT_A_TARGET) == 0);
    Column relations = targets.column(EdgeColumns.RELATION);
    Column targetTimes = targets.column(RowBlock.TIME);
    return targets.with(
        EdgeColumns.LATER_NODES,
        Column.of(
            targets.size(),
            row ->
                countAfter(graph.schema().dstType(relations.getInt(row)), targetTimes.get(row))));
  }

  private void recordNewNodes(RowBlock pane) {
    Table rows = pane.table();
    List<LongArrayList> newNodeTimes =
        Stream.generate(LongArrayList::new).limit(times.size()).toList();
    for (int row = 0; row < rows.size(); row++) {
      int flags = rows.column(EdgeColumns.NEW_NODE_FLAGS).getInt(row);
      int relation = rows.column(EdgeColumns.RELATION).getInt(row);
      long time = rows.column(RowBlock.TIME).get(row);
      if ((flags & EdgeColumns.NEW_SRC) != 0) {
        newNodeTimes.get(graph.schema().srcType(relation)).add(time);
      }
      if ((flags & EdgeColumns.NEW_DST) != 0) {
        newNodeTimes.get(graph.schema().dstType(relation)).add(time);
      }
    }
    for (int type = 0; type < times.size(); type++) {
      // State of the first release has nodes without a recorded time. They count as having always
      // been there.
      int before = pane.dictionary().size(graph.nodeSpace(type)) - newNodeTimes.get(type).size();
      while (times.get(type).size() < before) {
        append(type, Long.MIN_VALUE);
      }
      for (long time : newNodeTimes.get(type).toLongArray()) {
        append(type, time);
      }
    }
  }

  /**
   * Keeps the list sorted: a node from a late row gets the time of the node before it. A later time
   * can only withhold a negative, and never leaks the future.
   */
  private void append(int type, long time) {
    LongArrayList ofType = times.get(type);
    ofType.add(ofType.isEmpty() ? time : Math.max(time, ofType.getLong(ofType.size() - 1)));
  }

  private int countAfter(int type, long time) {
    LongArrayList ofType = times.get(type);
    int low = 0;
    int high = ofType.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (ofType.getLong(middle) <= time) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return ofType.size() - low;
  }

  @Override
  public void save() {
    for (int type = 0; type < times.size(); type++) {
      while (savedCounts[type] < times.get(type).size()) {
        savePage(type);
      }
    }
  }

  private void savePage(int type) {
    LongArrayList ofType = times.get(type);
    int first = savedCounts[type];
    Column page =
        Column.of(Math.min(PAGE_NODES, ofType.size() - first), i -> ofType.getLong(first + i));
    store.write(FORMAT, pageName(), out -> out.putInt(type).put(page));
    savedCounts[type] += page.size();
    pages++;
  }

  private String pageName() {
    return "appearances/" + pages;
  }
}
