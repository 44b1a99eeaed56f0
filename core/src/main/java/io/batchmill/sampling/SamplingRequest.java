package io.batchmill.sampling;

import io.batchmill.adjacency.EdgeField;
import io.batchmill.columnar.Column;
import io.batchmill.columnar.FloatLists;
import io.batchmill.columnar.ListColumn;
import io.batchmill.columnar.Table;
import io.batchmill.kernel.HopBodies;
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
 * Asks the shards of a {@link SamplingStep} for the edges of a batch's nodes. Each row names a node
 * and an edge set. A request is split by the subtasks that own its nodes.
 *
 * @param relation the relation of the batch's targets
 * @param relationCount how many relations the feed has seen so far
 */
public record SamplingRequest(
    long sequenceNumber, long tick, int relation, int relationCount, Table rows)
    implements WireWritable {
  private static final int ROW = 0;
  private static final int ORIGIN = 1;
  private static final int NODE = 2;
  private static final int EDGE_SET = 3;
  private static final int SALT = 4;
  private static final int LIMIT = 5;

  private static final int BATCH_KEY = 6;

  /** Only a request for negatives has this column. */
  private static final int COUNT = 7;

  /**
   * Makes the request of one batch. Each column has a value for every row.
   *
   * @param stepName is hashed into the random keys, so that steps draw independently
   * @param origins come back in the response: the position of the node, or the index of the target
   * @param salts give different random keys to rows that have the same node and edge set
   * @param limits the time that edges must precede, or by which negatives must have appeared
   * @param hidden for each row, the neighbours or edge ids to exclude, ascending
   */
  static SamplingRequest of(
      PlannedBatch planned,
      String stepName,
      Column origins,
      Column nodes,
      Column edgeSets,
      Column salts,
      Column limits,
      ListColumn hidden) {
    Column key = Column.constant(nodes.size(), batchKey(planned, stepName));
    Table rows =
        new Table(
            List.of(Column.range(0, nodes.size()), origins, nodes, edgeSets, salts, limits, key),
            List.of(hidden));
    return new SamplingRequest(
        planned.sequenceNumber(),
        planned.rows().tick(),
        PartialSubgraph.relation(planned),
        PartialSubgraph.relationCount(planned),
        rows);
  }

  /** Returns the scrambled random key of a batch in one step. */
  static long batchKey(PlannedBatch planned, String stepName) {
    return Seeds.scramble(Seeds.derive(planned.seed(), stepName));
  }

  long batchKey() {
    return rows.column(BATCH_KEY).min();
  }

  /** Says how many negatives each row wants. */
  SamplingRequest withCounts(Column counts) {
    return new SamplingRequest(
        sequenceNumber, tick, relation, relationCount, rows.withColumnAppended(counts));
  }

  Column counts() {
    return rows.column(COUNT);
  }

  /** Splits the rows by the subtask that owns their node. A subtask without rows gets no part. */
  public SortedMap<Integer, SamplingRequest> split(LongToIntFunction ownerOfNode) {
    Column nodes = nodes();
    SortedMap<Integer, SamplingRequest> parts = new TreeMap<>();
    rows.groupBy(row -> ownerOfNode.applyAsInt(nodes.get(row)))
        .forEach(
            (owner, part) ->
                parts.put(
                    owner,
                    new SamplingRequest(sequenceNumber, tick, relation, relationCount, part)));
    return parts;
  }

  public int size() {
    return rows.size();
  }

  Column nodes() {
    return rows.column(NODE);
  }

  Column edgeSets() {
    return rows.column(EDGE_SET);
  }

  Column timeLimits() {
    return rows.column(LIMIT);
  }

  ListColumn hidden() {
    return rows.list(0);
  }

  /** Returns each row's random key, which does not depend on how requests are split. */
  long[] randomKeys() {
    Column nodes = nodes();
    Column edgeSets = edgeSets();
    Column salts = rows.column(SALT);

    long[] keys = new long[size()];
    boolean isOneStream = salts.isConstant() && edgeSets.isConstant();
    long stream = 0;
    for (int row = 0; row < keys.length; row++) {
      if (row == 0 || !isOneStream) {
        stream = HopBodies.rowStream(batchKey(), salts.get(row), edgeSets.get(row));
      }
      keys[row] = Seeds.child(stream, nodes.get(row));
    }
    return keys;
  }

  SamplingResponse toResponse(int[] starts, Column neighbours) {
    return toResponse(
        starts,
        EdgeField.tableOf(
            field ->
                field == EdgeField.NEIGHBOUR ? neighbours : Column.constant(neighbours.size(), 0)),
        FloatLists.NONE,
        0);
  }

  SamplingResponse toResponse(int[] starts, Table edges, FloatLists features, long excluded) {
    return new SamplingResponse(
        sequenceNumber, rows.column(ROW), rows.column(ORIGIN), starts, edges, features, excluded);
  }

  @Override
  public void write(WireWriter out) {
    out.putLong(sequenceNumber).putLong(tick).putInt(relation).putInt(relationCount).put(rows);
  }

  public static SamplingRequest read(WireReader in) {
    return new SamplingRequest(
        in.getLong(), in.getLong(), in.getInt(), in.getInt(), Table.read(in));
  }
}
