package io.batchmill.sampling;

import io.batchmill.adjacency.EdgeField;
import io.batchmill.columnar.Column;
import io.batchmill.columnar.FloatLists;
import io.batchmill.columnar.ListColumn;
import io.batchmill.columnar.Table;
import io.batchmill.input.FeedLimit;
import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import io.batchmill.wire.WireWriter;
import java.util.Arrays;
import java.util.List;

/**
 * The edges that were sampled for the rows of a {@link SamplingRequest}.
 *
 * @param rows each row's index in the request before that was split
 * @param origins each row's origin, as the request gave it
 * @param starts where each row's edges start, and where the last row's end
 * @param edges one column for each {@link EdgeField}
 * @param features each edge's, if the step reads any
 * @param excluded how many of the edges that the sampler looked at were hidden
 */
public record SamplingResponse(
    long sequenceNumber,
    Column rows,
    Column origins,
    int[] starts,
    Table edges,
    FloatLists features,
    long excluded)
    implements WireWritable {
  /** Merges the responses to the parts of a split request, which may come in any order. */
  public static SamplingResponse merge(long sequenceNumber, List<SamplingResponse> parts) {
    if (parts.size() == 1) {
      return parts.get(0);
    }
    int rows = parts.stream().mapToInt(part -> part.rows.size()).sum();
    int[] origins = new int[rows];
    int[] lengths = new int[rows];
    for (SamplingResponse part : parts) {
      for (int i = 0; i < part.rows.size(); i++) {
        origins[part.rows.getInt(i)] = part.origins.getInt(i);
        lengths[part.rows.getInt(i)] = part.starts[i + 1] - part.starts[i];
      }
    }
    int[] starts = ListColumn.starts(lengths);
    return new SamplingResponse(
        sequenceNumber,
        Column.range(0, rows),
        Column.of(origins),
        starts,
        EdgeField.tableOf(field -> mergeField(parts, field, starts)),
        mergeFeatures(parts, starts),
        parts.stream().mapToLong(SamplingResponse::excluded).sum());
  }

  private static Column mergeField(List<SamplingResponse> parts, EdgeField field, int[] starts) {
    int size = starts[starts.length - 1];
    List<Column> columns = parts.stream().map(part -> field.columnIn(part.edges)).toList();
    if (columns.stream().allMatch(column -> column.min() == 0 && column.max() == 0)) {
      return Column.constant(size, 0);
    }
    long[] values = new long[size];
    for (SamplingResponse part : parts) {
      Column column = field.columnIn(part.edges);
      for (int i = 0; i < part.rows.size(); i++) {
        for (int from = part.starts[i], to = starts[part.rows.getInt(i)];
            from < part.starts[i + 1];
            from++) {
          values[to++] = column.get(from);
        }
      }
    }
    return Column.of(values);
  }

  private static FloatLists mergeFeatures(List<SamplingResponse> parts, int[] starts) {
    if (parts.stream().allMatch(part -> part.features.isEmpty())) {
      return FloatLists.NONE;
    }
    FeedLimit.BATCH_FEATURES.check(
        parts.stream().mapToLong(part -> part.features.values().length).sum());
    int[] lengths = new int[starts[starts.length - 1]];
    for (SamplingResponse part : parts) {
      for (int i = 0; i < part.rows.size(); i++) {
        for (int from = part.starts[i], to = starts[part.rows.getInt(i)];
            from < part.starts[i + 1];
            from++) {
          lengths[to++] = part.features.length(from);
        }
      }
    }
    FloatLists merged = FloatLists.allocate(lengths);
    for (SamplingResponse part : parts) {
      int[] offsets = part.features.starts();
      for (int i = 0; i < part.rows.size() && !part.features.isEmpty(); i++) {
        int from = offsets[part.starts[i]];
        System.arraycopy(
            part.features.values(),
            from,
            merged.values(),
            merged.starts()[starts[part.rows.getInt(i)]],
            offsets[part.starts[i + 1]] - from);
      }
    }
    return merged;
  }

  Column neighbours() {
    return EdgeField.NEIGHBOUR.columnIn(edges);
  }

  /**
   * Returns where the edges of each of some consecutive origins start, and where the last one's
   * end. The rows must be in order of origin.
   */
  int[] startsByOrigin(int first, int count) {
    int[] byOrigin = new int[count + 1];
    for (int row = 0; row < origins.size(); row++) {
      byOrigin[origins.getInt(row) - first + 1] = starts[row + 1];
    }
    for (int i = 0; i < count; i++) {
      if (byOrigin[i + 1] < byOrigin[i]) {
        byOrigin[i + 1] = byOrigin[i];
      }
    }
    return byOrigin;
  }

  /** Returns, for each edge, the origin of its row. */
  int[] edgeOrigins() {
    int[] perEdge = new int[edges.size()];
    for (int row = 0; row < origins.size(); row++) {
      Arrays.fill(perEdge, starts[row], starts[row + 1], origins.getInt(row));
    }
    return perEdge;
  }

  @Override
  public void write(WireWriter out) {
    out.putLong(sequenceNumber)
        .put(rows)
        .put(origins)
        .put(Column.of(starts))
        .put(edges)
        .put(features)
        .putLong(excluded);
  }

  public static SamplingResponse read(WireReader in) {
    return new SamplingResponse(
        in.getLong(),
        Column.read(in),
        Column.read(in),
        Column.read(in).toInts(),
        Table.read(in),
        FloatLists.read(in),
        in.getLong());
  }
}
