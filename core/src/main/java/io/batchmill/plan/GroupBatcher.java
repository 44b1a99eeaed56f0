package io.batchmill.plan;

import io.batchmill.PublicApi;
import io.batchmill.columnar.Table;
import io.batchmill.kernel.Kernels;
import io.batchmill.random.Permutation;
import io.batchmill.random.Seeds;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.function.Predicate;

/**
 * Cuts rows into batches that each hold one group, such as a relation or a bucket. With shuffling,
 * every group's batches are spread evenly over the result, so a small group does not run out early.
 * Without it, batches come in the order of their first rows.
 */
@PublicApi
public final class GroupBatcher {
  private final Kernels kernels;
  private final boolean shuffle;

  public GroupBatcher(Kernels kernels, boolean shuffle) {
    this.kernels = kernels;
    this.shuffle = shuffle;
  }

  private record OrderedBatch(double sortKey, int[] rows) {}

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
    List<OrderedBatch> ordered = new ArrayList<>();
    Table.group(rows, groupOf)
        .forEach(
            (group, members) -> {
              long groupKey = Seeds.derive(key, group);
              Cutter.Cuts cuts = cutter.cut(shuffle ? shuffled(members, ahead, groupKey) : members);
              List<int[]> batches = new ArrayList<>(cuts.full());
              if (cuts.leftover().length > 0 && emitsLeftover.test(cuts.leftover())) {
                batches.addAll(cutter.cutLeftover(cuts.leftover()));
              }
              long orderKey = Seeds.derive(groupKey, "place");
              for (int i = 0; i < batches.size(); i++) {
                double sortKey =
                    shuffle
                        ? (Permutation.at(orderKey, batches.size(), i)
                                + Seeds.fraction(Seeds.derive(orderKey, i)))
                            / batches.size()
                        : Arrays.stream(batches.get(i)).min().orElseThrow();
                ordered.add(new OrderedBatch(sortKey, batches.get(i)));
              }
            });
    return ordered.stream()
        .sorted(Comparator.comparingDouble(OrderedBatch::sortKey))
        .map(OrderedBatch::rows)
        .toList();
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
