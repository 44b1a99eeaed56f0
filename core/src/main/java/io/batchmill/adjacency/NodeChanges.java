package io.batchmill.adjacency;

import io.batchmill.columnar.Column;
import io.batchmill.columnar.Table;
import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import io.batchmill.wire.WireWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Nodes that have appeared in a {@link GraphStore} or expired from it, in order. A node is named by
 * its type, its id and the time at which it appeared.
 *
 * <p>The nodes with counted edges of a relation are listed as a type of their own, {@link
 * #popularIn}. There, the time is the degree.
 *
 * @param appearances for those, the time at which the node appeared
 */
public record NodeChanges(
    Column types, Column ids, Column times, Column operations, Column appearances)
    implements WireWritable {
  public static final NodeChanges NONE =
      new NodeChanges(
          Column.constant(0, 0),
          Column.constant(0, 0),
          Column.constant(0, 0),
          Column.constant(0, 0),
          Column.constant(0, 0));

  static int popularIn(int relation) {
    return ~relation;
  }

  /** Whether the entries of an edge set go into the {@link NodeList}. */
  static boolean isListed(int edgeSet) {
    return EdgeSetRole.of(edgeSet) == EdgeSetRole.NODES
        || EdgeSetRole.of(edgeSet) == EdgeSetRole.DEGREES;
  }

  private static int typeOf(int edgeSet) {
    int index = EdgeSetRole.indexOf(edgeSet);
    return EdgeSetRole.of(edgeSet) == EdgeSetRole.NODES ? index : popularIn(index);
  }

  /** Joins the updates of sets of nodes into fewer and larger messages. */
  static final class Collector {
    private final int maxRows;
    private final Consumer<NodeChanges> out;
    private final List<Table> parts = new ArrayList<>();
    private long rows;

    Collector(int maxRows, Consumer<NodeChanges> out) {
      this.maxRows = maxRows;
      this.out = out;
    }

    void add(EdgeUpdates nodes) {
      parts.add(
          Table.of(
              nodes.edgeSets().map(NodeChanges::typeOf),
              nodes.nodes(),
              nodes.field(EdgeField.TIME),
              nodes.operations(),
              nodes.field(EdgeField.ID)));
      rows += nodes.size() + ShardChangelog.ENTRY_OVERHEAD_ROWS;
      if (rows >= maxRows) {
        flush();
      }
    }

    void flush() {
      if (rows > 0) {
        Table all = Table.concat(parts);
        out.accept(
            new NodeChanges(
                all.column(0), all.column(1), all.column(2), all.column(3), all.column(4)));
      }
      parts.clear();
      rows = 0;
    }
  }

  @Override
  public void write(WireWriter out) {
    out.put(types).put(ids).put(times).put(operations).put(appearances);
  }

  public static NodeChanges read(WireReader in) {
    return new NodeChanges(
        Column.read(in), Column.read(in), Column.read(in), Column.read(in), Column.read(in));
  }
}
