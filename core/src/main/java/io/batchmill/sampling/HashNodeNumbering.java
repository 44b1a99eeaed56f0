package io.batchmill.sampling;

import io.batchmill.columnar.Column;
import io.batchmill.columnar.Table;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gives the nodes of a batch their positions, in the order in which they are reached. */
final class HashNodeNumbering {
  /** A node's position plus one; 0 where free. */
  private final int[] slots;

  private final long[] ids;

  /** Null while every node has type 0 and subgraph 0, which spares plain graphs a cache miss. */
  private long @Nullable [] tags;

  private final int known;
  private int size;

  /** Starts with the nodes of the layers so far, and has room for this many more. */
  HashNodeNumbering(List<SubgraphLayer> layers, int more) {
    known = layers.stream().mapToInt(layer -> layer.nodes().length).sum();
    ids = new long[Math.addExact(known, more)];
    slots = new int[Math.addExact(ids.length, ids.length / 2 + 1)];
    for (SubgraphLayer layer : layers) {
      for (int i = 0; i < layer.nodes().length; i++) {
        position(layer.nodes()[i], layer.types().getInt(i), layer.subgraphs().getInt(i));
      }
    }
  }

  int position(long id, int type, int subgraph) {
    long tag = (long) subgraph << 32 | type;
    if (tag != 0 && tags == null) {
      tags = new long[ids.length];
    }
    long hash = (id + tag * 0xD1B54A32D192ED03L) * 0x9E3779B97F4A7C15L;
    int slot = (int) (((hash >>> 32) * slots.length) >>> 32);
    for (int held = slots[slot]; held != 0; held = slots[slot]) {
      if (ids[held - 1] == id && tag(held - 1) == tag) {
        return held - 1;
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

  int type(int position) {
    return (int) tag(position);
  }

  int subgraph(int position) {
    return (int) (tag(position) >>> 32);
  }

  private long tag(int position) {
    return tags == null ? 0 : tags[position];
  }

  /** A layer with the nodes that were added here. */
  SubgraphLayer layer(int[] from, int[] to, Table edges) {
    int added = size - known;
    Column types =
        tags == null ? Column.constant(added, 0) : Column.of(added, i -> type(known + i));
    Column subgraphs =
        tags == null ? Column.constant(added, 0) : Column.of(added, i -> subgraph(known + i));
    return new SubgraphLayer(
        Arrays.copyOfRange(ids, known, size), types, subgraphs, from, to, edges);
  }
}
