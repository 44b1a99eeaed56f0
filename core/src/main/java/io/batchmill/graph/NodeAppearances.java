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
 * Remembers when each node first appeared, and tells each target how many nodes are later than it.
 * Nodes are numbered in order of appearance, so its negatives are drawn from the numbers before
 * those.
 */
final class NodeAppearances implements Feed.PanePreparer {
  private static final StoredFormat FORMAT = new StoredFormat("node appearances", 1);
  private static final int PAGE_NODES = 1 << 16;

  private final GraphSettings graph;
  private final StateStore store;

  /** By node type, then by node number. They never descend. */
  private final List<LongArrayList> times;

  private final int[] saved;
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
    this.saved = times.stream().mapToInt(LongArrayList::size).toArray();
  }

  @Override
  public Table prepare(RowBlock pane, Counts counts) {
    remember(pane);
    Table targets =
        pane.table().where(EdgeColumns.INTRODUCES, marks -> (marks & EdgeColumns.NO_TARGET) == 0);
    Column relations = targets.column(EdgeColumns.RELATION);
    Column targetTimes = targets.column(RowBlock.TIME);
    return targets.with(
        EdgeColumns.LATER_NODES,
        Column.of(
            targets.size(),
            row ->
                countAfter(graph.schema().dstType(relations.getInt(row)), targetTimes.get(row))));
  }

  private void remember(RowBlock pane) {
    Table rows = pane.table();
    List<LongArrayList> introduced =
        Stream.generate(LongArrayList::new).limit(times.size()).toList();
    for (int row = 0; row < rows.size(); row++) {
      int marks = rows.column(EdgeColumns.INTRODUCES).getInt(row);
      int relation = rows.column(EdgeColumns.RELATION).getInt(row);
      long time = rows.column(RowBlock.TIME).get(row);
      if ((marks & EdgeColumns.NEW_SRC) != 0) {
        introduced.get(graph.schema().srcType(relation)).add(time);
      }
      if ((marks & EdgeColumns.NEW_DST) != 0) {
        introduced.get(graph.schema().dstType(relation)).add(time);
      }
    }
    for (int type = 0; type < times.size(); type++) {
      // State of format 1 has nodes without times. They count as having appeared.
      int before = pane.dictionary().size(graph.nodeSpace(type)) - introduced.get(type).size();
      while (times.get(type).size() < before) {
        append(type, Long.MIN_VALUE);
      }
      for (long time : introduced.get(type).toLongArray()) {
        append(type, time);
      }
    }
  }

  /** A node from a late row counts as appearing with the one before it, which leaks nothing. */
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
      while (saved[type] < times.get(type).size()) {
        savePage(type);
      }
    }
  }

  private void savePage(int type) {
    LongArrayList ofType = times.get(type);
    int first = saved[type];
    Column page =
        Column.of(Math.min(PAGE_NODES, ofType.size() - first), i -> ofType.getLong(first + i));
    store.write(FORMAT, pageName(), out -> out.putInt(type).put(page));
    saved[type] += page.size();
    pages++;
  }

  private String pageName() {
    return "appearances/" + pages;
  }
}
