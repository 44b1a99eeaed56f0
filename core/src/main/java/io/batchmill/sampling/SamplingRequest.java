package io.batchmill.sampling;

import io.batchmill.adjacency.EdgeField;
import io.batchmill.columnar.Column;
import io.batchmill.columnar.ListColumn;
import io.batchmill.columnar.Table;
import io.batchmill.planner.PlannedBatch;
import io.batchmill.random.Seeds;
import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import io.batchmill.wire.WireWriter;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.LongToIntFunction;

/**
 * What a round asks about one batch, one node and lane per row. It may be a part of the rows.
 *
 * @param relation that of the batch's targets
 * @param relations the number of relations so far
 */
public record SamplingRequest(
    long sequenceNumber, long tick, int relation, int relations, Table rows)
    implements WireWritable {
  private static final int ROW = 0;
  private static final int ORIGIN = 1;
  private static final int NODE = 2;
  private static final int LANE = 3;
  private static final int SALT = 4;
  private static final int LIMIT = 5;

  /** The same for all rows of a batch, so it takes no room until queries are joined. */
  private static final int KEY = 6;

  private static final int POPULATION = 7;

  /**
   * A whole query.
   *
   * @param populations negatives are drawn from the node numbers below this
   * @param origins for the asker, who gets them back: what each row is about
   * @param salts tell apart the rows that have the same node and lane
   * @param limits a time that edges must precede, or the ordinal that may not be a negative
   * @param hidden ascending for each row: the neighbours or edge ids that the targets hide
   */
  static SamplingRequest of(
      PlannedBatch planned,
      String round,
      Column populations,
      Column origins,
      Column nodes,
      Column edgeSets,
      Column salts,
      Column limits,
      ListColumn hidden) {
    Column key = Column.constant(nodes.size(), Seeds.scramble(Seeds.derive(planned.seed(), round)));
    Table rows =
        new Table(
            List.of(
                Column.range(0, nodes.size()),
                origins,
                nodes,
                edgeSets,
                salts,
                limits,
                key,
                populations),
            List.of(hidden));
    return new SamplingRequest(
        planned.sequenceNumber(),
        planned.rows().tick(),
        PartialSubgraph.relation(planned),
        PartialSubgraph.relations(planned),
        rows);
  }

  /** The rows by the subtask that holds their node; a subtask without rows gets no part. */
  public SortedMap<Integer, SamplingRequest> split(LongToIntFunction ownerOfNode) {
    Column nodes = nodes();
    SortedMap<Integer, SamplingRequest> parts = new TreeMap<>();
    rows.groupBy(row -> ownerOfNode.applyAsInt(nodes.get(row)))
        .forEach(
            (owner, part) ->
                parts.put(
                    owner, new SamplingRequest(sequenceNumber, tick, relation, relations, part)));
    return parts;
  }

  /** The rows of queries of one tick and relation, as one query. */
  static SamplingRequest join(List<SamplingRequest> requests) {
    SamplingRequest first = requests.get(0);
    return new SamplingRequest(
        first.sequenceNumber,
        first.tick,
        first.relation,
        first.relations,
        Table.concat(requests.stream().map(SamplingRequest::rows).toList()));
  }

  public int size() {
    return rows.size();
  }

  Column nodes() {
    return rows.column(NODE);
  }

  Column lanes() {
    return rows.column(LANE);
  }

  Column limits() {
    return rows.column(LIMIT);
  }

  Column populations() {
    return rows.column(POPULATION);
  }

  ListColumn hidden() {
    return rows.list(0);
  }

  /** Each row's randomness, which does not depend on where or with which others it is answered. */
  long[] keys() {
    Column nodes = nodes();
    Column edgeSets = lanes();
    Column salts = rows.column(SALT);
    Column batchKeys = rows.column(KEY);
    long[] keys = new long[size()];
    boolean isOneStream = batchKeys.isConstant() && salts.isConstant() && edgeSets.isConstant();
    long stream = 0;
    for (int row = 0; row < keys.length; row++) {
      if (row == 0 || !isOneStream) {
        stream = Seeds.child(batchKeys.get(row), salts.get(row) << 32 | edgeSets.get(row));
      }
      keys[row] = Seeds.child(stream, nodes.get(row));
    }
    return keys;
  }

  SamplingResponse answer(int[] starts, Column neighbours) {
    return answer(
        starts,
        EdgeField.table(
            field ->
                field == EdgeField.NEIGHBOUR ? neighbours : Column.constant(neighbours.size(), 0)),
        0);
  }

  SamplingResponse answer(int[] starts, Table edges, long excluded) {
    return new SamplingResponse(
        sequenceNumber, rows.column(ROW), rows.column(ORIGIN), starts, edges, excluded);
  }

  @Override
  public void write(WireWriter out) {
    out.putLong(sequenceNumber).putLong(tick).putInt(relation).putInt(relations).put(rows);
  }

  public static SamplingRequest read(WireReader in) {
    return new SamplingRequest(
        in.getLong(), in.getLong(), in.getInt(), in.getInt(), Table.read(in));
  }
}
