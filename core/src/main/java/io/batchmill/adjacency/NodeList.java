package io.batchmill.adjacency;

import io.batchmill.columnar.Column;
import io.batchmill.columnar.Table;
import io.batchmill.window.Windows;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.HashMap;
import java.util.Map;

/**
 * Lists the nodes of all shards by the time at which they appeared, then by id, so that negatives
 * can be drawn by rank whatever the sharding. It is built from {@link NodeChanges} and has no state
 * of its own. Each type is stored as one row of an {@link EdgeSet}, whose sequence is the node's
 * id.
 */
public final class NodeList implements AutoCloseable {
  private final SegmentFiles files;
  private final EdgeSet nodes;

  private record Entry(long type, long time, long id) {}

  public NodeList(SegmentFiles files) {
    this.files = files;
    this.nodes =
        new EdgeSet(
            AdjacencySettings.plain(
                    new Windows(0), AdjacencySettings.Duplicates.KEEP, Retention.NONE)
                .with(EdgeOrder.TIME),
            files);
  }

  public void apply(NodeChanges changes) {
    Column zeros = Column.constant(changes.ids().size(), 0);
    Table rows =
        EdgeField.tableOf(
                field ->
                    field == EdgeField.TIME
                        ? changes.times()
                        : field == EdgeField.ID ? changes.appearances() : zeros)
            .withColumnAppended(changes.ids())
            .withColumnAppended(zeros)
            .withColumnAppended(zeros)
            .withColumnAppended(changes.types());
    nodes.append(
        changes.operations().max() == EdgeUpdates.ADD ? rows : rows.select(removeExpired(changes)));
  }

  /** Applies the deletes, and returns the rows of the adds that no later delete undoes. */
  private int[] removeExpired(NodeChanges changes) {
    Map<Entry, Integer> added = new HashMap<>();
    LongArrayList removed = new LongArrayList();
    EdgeSetVersion listed = nodes.version();
    for (int row = 0; row < changes.ids().size(); row++) {
      Entry node =
          new Entry(changes.types().get(row), changes.times().get(row), changes.ids().get(row));
      if (changes.operations().get(row) == EdgeUpdates.ADD) {
        added.put(node, row);
      } else if (added.remove(node) == null) {
        removed.add(listed.edgesOf(node.type).find(node.time, node.id));
      }
    }
    if (removed.contains(NodeEdges.NO_EDGE)) {
      throw new IllegalStateException("a node expired that had not appeared");
    }
    nodes.remove(removed.toLongArray());
    return added.values().stream().mapToInt(row -> row).toArray();
  }

  /** Returns the nodes of a type, which may be read until this list is next called. */
  public OfType ofType(int type, int expectedReads) {
    nodes.compactForReads();
    nodes.version().countLookups(expectedReads);
    return new OfType(nodes.version().edgesOf(type));
  }

  /**
   * Returns the nodes with counted edges of a relation, as edges in order of degree: the sequence
   * is the node's id, the time its degree, and the id its time of appearance. It keeps the result
   * of {@link #ofType} readable.
   */
  public NodeEdges byDegree(int relation) {
    return nodes.version().edgesOf(NodeChanges.popularIn(relation));
  }

  /** The nodes of one type, by rank. */
  public static final class OfType {
    private final NodeEdges row;

    private OfType(NodeEdges row) {
      this.row = row;
    }

    public int size() {
      return row.size();
    }

    /** Counts the nodes that had appeared by a time. They have the lowest ranks. */
    public int countUpTo(long time) {
      return row.before(time + 1).size();
    }

    public long idAt(int rank) {
      return row.sequence(row.at(rank));
    }

    /** Returns the id at each rank, and 0 for a negative one. The cache misses overlap. */
    public long[] idsAt(int[] ranks) {
      long[] found = new long[ranks.length];
      for (int i = 0; i < ranks.length; i++) {
        found[i] = ranks[i] < 0 ? NodeEdges.NO_EDGE : row.at(ranks[i]);
      }
      for (int i = 0; i < ranks.length; i++) {
        found[i] = found[i] == NodeEdges.NO_EDGE ? 0 : row.sequence(found[i]);
      }
      return found;
    }
  }

  public long mappedBytes() {
    return files.mappedBytes();
  }

  @Override
  public void close() {
    files.retireAll();
  }
}
