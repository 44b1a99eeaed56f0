package io.batchmill.kernel;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A segment of the graph store as a device takes it: flat columns, which it copies as they are.
 *
 * @param identity is the same object for as long as the columns are, so they are copied only once
 * @param size how many edges it has, with the deleted ones
 * @param rowTable the numbers that {@link HopBodies#homeSlot} takes, and the node that ids count
 *     from
 * @param columns the slots of the row table, then one column for each field of the edges
 */
public record FlatSegment(
    Object identity,
    int size,
    RowTable rowTable,
    List<Column> columns,
    @Nullable Deletions deletions) {
  public static final int SLOTS = 0;
  public static final int NEIGHBOUR = 1;
  public static final int RELATION = 2;
  public static final int ID = 3;
  public static final int COLUMNS = 6;

  /** Its slots hold a node minus {@code minNode}, then the offset of that node's first edge. */
  public record RowTable(int slotCount, long minNode, long firstHash, long lastHash, long scale) {}

  /** Little-endian distances from a base, each of {@code width} bytes. */
  public record Column(ByteBuffer bytes, long base, int width) {
    public static final Column UNUSED = new Column(ByteBuffer.allocate(0), 0, 0);
  }

  /**
   * The offsets whose edges are gone.
   *
   * @param words makes a little-endian long for each 32 offsets. The lower half has their bits, and
   *     the upper half counts the deleted offsets before them
   */
  public record Deletions(Object identity, Supplier<ByteBuffer> words) {}
}
