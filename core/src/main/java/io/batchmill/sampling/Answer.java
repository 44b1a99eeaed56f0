package io.batchmill.sampling;

import io.batchmill.adjacency.EdgeField;
import io.batchmill.wire.Column;
import io.batchmill.wire.Ragged;
import io.batchmill.wire.Table;
import io.batchmill.wire.Wire;
import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The edges found for the rows of a query.
 *
 * @param rows each row's number in the whole query
 * @param starts where each row's edges start, and where the last row's end
 * @param edges one column for each {@link EdgeField}
 * @param excluded how many of the edges that were looked at had to be hidden
 */
public record Answer(
    long serial, Column rows, Column origins, int[] starts, Table edges, long excluded)
    implements Wire {
  /** The answer to a whole query, from those to its parts in any order. */
  public static Answer merge(long serial, List<Answer> parts) {
    if (parts.size() == 1) {
      return parts.get(0);
    }
    int rows = parts.stream().mapToInt(part -> part.rows.size()).sum();
    int[] origins = new int[rows];
    int[] lengths = new int[rows];
    for (Answer part : parts) {
      for (int i = 0; i < part.rows.size(); i++) {
        origins[part.rows.getInt(i)] = part.origins.getInt(i);
        lengths[part.rows.getInt(i)] = part.starts[i + 1] - part.starts[i];
      }
    }
    int[] starts = Ragged.starts(lengths);
    return new Answer(
        serial,
        Column.counting(0, rows),
        Column.of(origins),
        starts,
        EdgeField.table(field -> mergeField(parts, field, starts)),
        parts.stream().mapToLong(Answer::excluded).sum());
  }

  private static Column mergeField(List<Answer> parts, EdgeField field, int[] starts) {
    int size = starts[starts.length - 1];
    List<Column> columns = parts.stream().map(part -> field.in(part.edges)).toList();
    if (columns.stream().allMatch(column -> column.min() == 0 && column.max() == 0)) {
      return Column.constant(size, 0);
    }
    long[] values = new long[size];
    for (Answer part : parts) {
      Column column = field.in(part.edges);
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

  /** The answers to the queries that were joined. The first takes the count of excluded edges. */
  List<Answer> splitAmong(List<Query> queries) {
    if (queries.size() == 1) {
      return List.of(this);
    }
    List<Answer> answers = new ArrayList<>();
    int first = 0;
    for (Query query : queries) {
      int[] own = Arrays.copyOfRange(starts, first, first + query.size() + 1);
      int offset = own[0];
      Table found = edges.select(IntStream.range(offset, own[query.size()]).toArray());
      Arrays.setAll(own, row -> own[row] - offset);
      answers.add(query.answer(own, found, answers.isEmpty() ? excluded : 0));
      first += query.size();
    }
    return answers;
  }

  Column neighbours() {
    return EdgeField.NEIGHBOUR.in(edges);
  }

  /** For each edge, the origin of its row. */
  int[] edgeOrigins() {
    int[] perEdge = new int[edges.size()];
    for (int row = 0; row < origins.size(); row++) {
      Arrays.fill(perEdge, starts[row], starts[row + 1], origins.getInt(row));
    }
    return perEdge;
  }

  @Override
  public void write(WireWriter out) {
    out.putLong(serial).put(rows).put(origins).putInts(starts).put(edges).putLong(excluded);
  }

  public static Answer read(WireReader in) {
    return new Answer(
        in.getLong(), Column.read(in), Column.read(in), in.getInts(), Table.read(in), in.getLong());
  }
}
