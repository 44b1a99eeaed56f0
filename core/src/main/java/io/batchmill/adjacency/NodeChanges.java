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
 */
public record NodeChanges(Column types, Column ids, Column times, Column operations)
    implements WireWritable {
  public static final NodeChanges NONE =
      new NodeChanges(
          Column.constant(0, 0),
          Column.constant(0, 0),
          Column.constant(0, 0),
          Column.constant(0, 0));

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
              nodes.edgeSets().map(EdgeSetRole::indexOf),
              nodes.nodes(),
              nodes.field(EdgeField.TIME),
              nodes.operations()));
      rows += nodes.size() + ShardChangelog.ENTRY_OVERHEAD_ROWS;
      if (rows >= maxRows) {
        flush();
      }
    }

    void flush() {
      if (rows > 0) {
        Table all = Table.concat(parts);
        out.accept(new NodeChanges(all.column(0), all.column(1), all.column(2), all.column(3)));
      }
      parts.clear();
      rows = 0;
    }
  }

  @Override
  public void write(WireWriter out) {
    out.put(types).put(ids).put(times).put(operations);
  }

  public static NodeChanges read(WireReader in) {
    return new NodeChanges(Column.read(in), Column.read(in), Column.read(in), Column.read(in));
  }
}
