package io.batchmill.sampling;

import io.batchmill.columnar.Column;
import io.batchmill.columnar.Table;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Gives the nodes of a batch their positions in {@code n_id}, in the order in which they are
 * reached. A node is identified by its id, its type and its subgraph.
 */
final class HashNodeNumbering {
  /** A hash table whose entries are a node's position plus one, or 0 in a free slot. */
  private final int[] slots;

  private final long[] ids;

  /**
   * Each node's subgraph and type, packed into a long. The array is null while all are 0, which
   * saves a cache miss.
   */
  private long @Nullable [] tags;

  private final int knownCount;
  private int size;

  /** Starts with the nodes of the given layers, and has capacity for {@code more} new ones. */
  HashNodeNumbering(List<SubgraphLayer> layers, int more) {
    knownCount = layers.stream().mapToInt(layer -> layer.nodes().length).sum();
    ids = new long[Math.addExact(knownCount, more)];
    slots = new int[Math.addExact(ids.length, ids.length / 2 + 1)];
    for (SubgraphLayer layer : layers) {
      for (int i = 0; i < layer.nodes().length; i++) {
        append(layer.nodes()[i], layer.types().getInt(i), layer.subgraphs().getInt(i));
      }
    }
  }

  /** Gives a node the next position even if it has one. Its neighbours find it at its first. */
  void append(long id, int type, int subgraph) {
    int next = size;
    int first = position(id, type, subgraph);
    if (first < next) {
      ids[size] = id;
      if (tags != null) {
        tags[size] = tags[first];
      }
      size++;
    }
  }

  int position(long id, int type, int subgraph) {
    long tag = (long) subgraph << 32 | type;
    if (tag != 0 && tags == null) {
      tags = new long[ids.length];
    }
    long hash = (id + tag * 0xD1B54A32D192ED03L) * 0x9E3779B97F4A7C15L;
    int slot = (int) (((hash >>> 32) * slots.length) >>> 32);
    for (int entry = slots[slot]; entry != 0; entry = slots[slot]) {
      if (ids[entry - 1] == id && tag(entry - 1) == tag) {
        return entry - 1;
      }
      slot = slot + 1 == slots.length ? 0 : slot + 1;
    }
    ids[size] = id;
    if (tags != null) {
      tags[size] = tag;
    }
    slots[slot] = ++size;
    return size - 1;
  }

  private int type(int position) {
    return (int) tag(position);
  }

  private int subgraph(int position) {
    return (int) (tag(position) >>> 32);
  }

  private long tag(int position) {
    return tags == null ? 0 : tags[position];
  }

  /** Returns a layer with the given edges and the nodes that were new. */
  SubgraphLayer layer(int[] from, int[] starts, Table edges) {
    int added = size - knownCount;
    Column types =
        tags == null ? Column.constant(added, 0) : Column.of(added, i -> type(knownCount + i));
    Column subgraphs =
        tags == null ? Column.constant(added, 0) : Column.of(added, i -> subgraph(knownCount + i));
    return new SubgraphLayer(
        Arrays.copyOfRange(ids, knownCount, size), types, subgraphs, from, starts, edges);
  }
}
