package io.batchmill.adjacency;

import io.batchmill.columnar.Column;
import io.batchmill.columnar.FloatLists;
import io.batchmill.input.FeedLimit;
import java.util.Arrays;
import java.util.LongSummaryStatistics;
import java.util.function.Consumer;

/**
 * Some edges of the rows of {@link Neighbourhoods}. They are read segment by segment, and their
 * fields are returned in row order.
 */
public final class SelectedEdges {
  private final Neighbourhoods rows;
  private final int[] starts;
  private final Consumer<ColumnGather> listEdges;

  SelectedEdges(Neighbourhoods rows, int[] starts, Consumer<ColumnGather> listEdges) {
    this.rows = rows;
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

  /** See {@link Neighbourhoods#allHave}. */
  public boolean allHave(EdgeField field, long value) {
    return rows.allHave(field, value);
  }

  /** Does what {@link #read} does, with half the memory if the values lie close together. */
  public Column readColumn(EdgeField field) {
    LongSummaryStatistics bounds = rows.bounds(field);
    long origin = bounds.getMin();
    if (Long.compareUnsigned(bounds.getMax() - origin, Integer.MAX_VALUE) > 0) {
      return Column.of(read(field));
    }
    int[] values = new int[size()];
    gather(
        (segment, offsets, targets, count) ->
            segment.column(field.index).gather(offsets, count, targets, origin, values));
    return Column.ofOffsets(origin, values);
  }

  public long[] read(EdgeField field) {
    long[] values = new long[size()];
    gather(
        (segment, offsets, targets, count) ->
            segment.column(field.index).gather(offsets, count, targets, values));
    return values;
  }

  /** Returns each edge's features. One that was stored without any has zeros or none. */
  public FloatLists readFeatures() {
    int[] lengths = new int[size()];
    gather(
        (segment, offsets, targets, count) -> {
          for (int i = 0; i < count; i++) {
            lengths[targets[i]] = segment.features.width();
          }
        });
    FeedLimit.BATCH_FEATURES.check(Arrays.stream(lengths).asLongStream().sum());
    FloatLists features = FloatLists.allocate(lengths);
    gather(
        (segment, offsets, targets, count) -> {
          for (int i = 0; i < count; i++) {
            segment.features.copyTo(offsets[i], features.values(), features.starts()[targets[i]]);
          }
        });
    return features;
  }

  private void gather(ColumnGather.Loader loader) {
    ColumnGather gather = new ColumnGather(loader, size());
    listEdges.accept(gather);
    gather.load();
  }
}
