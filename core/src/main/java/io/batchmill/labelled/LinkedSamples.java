package io.batchmill.labelled;

import io.batchmill.random.Seeds;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Finds the sets of samples that must share a split, because ids and groups link them, directly or
 * through other samples. It is a union-find over the ids and groups.
 */
final class LinkedSamples {
  /** The key of an absent id or group. */
  static final long NO_KEY = 0;

  /** The split of a key or a component that has none yet. */
  static final int NO_SPLIT = -1;

  private final LongToIntFunction splitOfKey;
  private final Long2IntOpenHashMap nodeOfKey = new Long2IntOpenHashMap();
  private final IntArrayList parents = new IntArrayList();
  private final IntArrayList splits = new IntArrayList();
  private final List<Component> components = new ArrayList<>();

  /**
   * One set of linked samples, in input order.
   *
   * @param split where one of its ids or groups has been before, or {@link #NO_SPLIT}
   */
  record Component(IntArrayList samples, int split) {}

  private LinkedSamples(LongToIntFunction splitOfKey) {
    this.splitOfKey = splitOfKey;
  }

  /**
   * Returns the components in order of their first samples. A sample that would link two splits is
   * in none.
   */
  static List<Component> of(long[] ids, long[] groups, LongToIntFunction splitOfKey) {
    return new LinkedSamples(splitOfKey).find(ids, groups);
  }

  /** Keys are 64-bit hashes. Two that collide merely share a split. */
  static long key(String field, @Nullable String value) {
    return value == null ? NO_KEY : Seeds.derive(Seeds.derive(0, field), value);
  }

  private List<Component> find(long[] ids, long[] groups) {
    int[] nodes = new int[ids.length];
    for (int sample = 0; sample < nodes.length; sample++) {
      long id = ids[sample];
      long group = groups[sample];
      nodes[sample] =
          id == NO_KEY ? node(group) : group == NO_KEY ? node(id) : union(node(id), node(group));
    }
    @Nullable Component[] componentOfRoot = new Component[parents.size()];
    for (int sample = 0; sample < nodes.length; sample++) {
      if (nodes[sample] >= 0) {
        int root = root(nodes[sample]);
        Component component = componentOfRoot[root];
        if (component == null) {
          component = new Component(new IntArrayList(1), splits.getInt(root));
          componentOfRoot[root] = component;
          components.add(component);
        }
        component.samples().add(sample);
      }
    }
    return components;
  }

  private int node(long key) {
    int newNode = parents.size();
    int node = key == NO_KEY ? newNode : nodeOfKey.computeIfAbsent(key, (long unused) -> newNode);
    if (node == newNode) {
      parents.add(node);
      splits.add(key == NO_KEY ? NO_SPLIT : splitOfKey.applyAsInt(key));
    }
    return root(node);
  }

  /** Merges two roots and returns the new root, or returns -1 if they are in different splits. */
  private int union(int a, int b) {
    int splitOfA = splits.getInt(a);
    int splitOfB = splits.getInt(b);
    if (splitOfA != NO_SPLIT && splitOfB != NO_SPLIT && splitOfA != splitOfB) {
      return -1;
    }
    parents.set(a, b);
    splits.set(b, Math.max(splitOfA, splitOfB));
    return b;
  }

  private int root(int node) {
    int at = node;
    while (parents.getInt(at) != at) {
      parents.set(at, parents.getInt(parents.getInt(at)));
      at = parents.getInt(at);
    }
    return at;
  }
}
