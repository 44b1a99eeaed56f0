package io.batchmill.plan;

import io.batchmill.PublicApi;
import io.batchmill.columnar.IndexSort;
import io.batchmill.columnar.ListColumn;
import io.batchmill.columnar.Table;
import io.batchmill.kernel.Kernels;
import io.batchmill.random.Permutation;
import io.batchmill.random.Seeds;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SortedMap;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.Predicate;

/**
 * Cuts rows into batches that each hold one group, such as a relation or a bucket. With shuffling,
 * every group's batches are spread evenly over the result, so a small group does not run out early.
 * Without it, batches come in the order of their first rows.
 */
@PublicApi(only = {"new", "batches"})
public final class GroupBatcher {
  private final Kernels kernels;
  private final boolean shuffle;

  public GroupBatcher(Kernels kernels, boolean shuffle) {
    this.kernels = kernels;
    this.shuffle = shuffle;
  }

  /** One group's batches, before they are mixed with the others'. */
  private record GroupBatches(
      long key, int count, IntFunction<int[]> rows, IntUnaryOperator firstRow) {}

  /**
   * Returns the row numbers of each batch.
   *
   * @param rows row numbers, ascending
   * @param ahead rows numbered below this stay at the head of their group, ahead of the shuffle
   * @param emitsLeftover asked once for each group's leftover: whether it makes a short batch
   * @param key the only source of randomness
   */
  public List<int[]> batches(
      int[] rows,
      IntUnaryOperator groupOf,
      int ahead,
      Cutter cutter,
      Predicate<int[]> emitsLeftover,
      long key) {
    List<GroupBatches> groups = new ArrayList<>();
    Table.group(rows, groupOf)
        .forEach(
            (group, members) -> {
              long groupKey = Seeds.derive(key, group);
              Cutter.Cuts cuts = cutter.cut(shuffle ? shuffled(members, ahead, groupKey) : members);
              List<int[]> batches = new ArrayList<>(cuts.full());
              if (cuts.leftover().length > 0 && emitsLeftover.test(cuts.leftover())) {
                batches.addAll(cutter.cutLeftover(cuts.leftover()));
              }
              groups.add(
                  new GroupBatches(
                      groupKey,
                      batches.size(),
                      batches::get,
                      batch -> Arrays.stream(batches.get(batch)).min().orElseThrow()));
            });
    return List.copyOf(mix(groups));
  }

  /**
   * Returns what {@link #batches} does with {@link Cutter#bySize} and no rows ahead, as a view that
   * computes a batch when it is read. It holds nothing per row, so the members need not fit on the
   * heap.
   *
   * @param members the row numbers of each group, ascending
   */
  public List<int[]> lazyBatches(
      SortedMap<Integer, ? extends IntList> members,
      int batchSize,
      Predicate<int[]> emitsLeftover,
      long key) {
    List<GroupBatches> groups = new ArrayList<>();
    members.forEach(
        (group, rows) -> {
          long groupKey = Seeds.derive(key, group);
          IntFunction<int[]> batchAt = batch -> range(rows, groupKey, batch * batchSize, batchSize);
          int full = rows.size() / batchSize;
          boolean hasShort = rows.size() % batchSize > 0 && emitsLeftover.test(batchAt.apply(full));
          groups.add(
              new GroupBatches(
                  groupKey,
                  hasShort ? full + 1 : full,
                  batchAt,
                  batch -> rows.getInt(batch * batchSize)));
        });
    return mix(groups);
  }

  /** Puts the batches of all groups in order. Only an unshuffled order asks for first rows. */
  private List<int[]> mix(List<GroupBatches> groups) {
    int[] starts = ListColumn.starts(groups.size(), group -> groups.get(group).count());
    double[] sortKeys = new double[starts[groups.size()]];
    int[] groupOf = new int[sortKeys.length];
    for (int group = 0; group < groups.size(); group++) {
      GroupBatches batches = groups.get(group);
      long orderKey = Seeds.derive(batches.key(), "place");
      for (int i = 0; i < batches.count(); i++) {
        groupOf[starts[group] + i] = group;
        sortKeys[starts[group] + i] =
            shuffle
                ? (Permutation.at(orderKey, batches.count(), i)
                        + Seeds.fraction(Seeds.derive(orderKey, i)))
                    / batches.count()
                : batches.firstRow().applyAsInt(i);
      }
    }
    int[] order = IndexSort.identity(sortKeys.length);
    IntArrays.mergeSort(order, (a, b) -> Double.compare(sortKeys[a], sortKeys[b]));
    return new AbstractList<>() {
      @Override
      public int[] get(int index) {
        int group = groupOf[order[index]];
        return groups.get(group).rows().apply(order[index] - starts[group]);
      }

      @Override
      public int size() {
        return order.length;
      }
    };
  }

  /**
   * A range of the shuffled members. They are read in a loop apart, so that cache misses overlap.
   */
  private int[] range(IntList members, long key, int from, int maxLength) {
    int size = members.size();
    int[] rows = new int[Math.min(maxLength, size - from)];
    Arrays.setAll(rows, i -> shuffle ? Permutation.at(key, size, from + i) : from + i);
    Arrays.setAll(rows, i -> members.getInt(rows[i]));
    return rows;
  }

  private int[] shuffled(int[] members, int ahead, long key) {
    int fixed = 0;
    while (fixed < members.length && members[fixed] < ahead) {
      fixed++;
    }
    int[] order = new int[members.length - fixed];
    kernels.shuffle(key, order.length, order);
    int[] shuffled = members.clone();
    for (int i = 0; i < order.length; i++) {
      shuffled[fixed + i] = members[fixed + order[i]];
    }
    return shuffled;
  }
}
