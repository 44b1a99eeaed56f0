package io.batchmill.operators.state;

import static java.util.Objects.requireNonNull;

import io.batchmill.random.Seeds;
import io.batchmill.state.StateStore;
import java.io.Serializable;
import java.util.BitSet;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.util.Preconditions;

/**
 * Finds one Flink key for each key group of an operator, so that records and state can be addressed
 * by key group. With one shard per key group, shards spread evenly over the subtasks, and Flink
 * moves them whole when it rescales.
 */
public final class KeyGroups implements Serializable {
  private static final long serialVersionUID = 1L;

  private final int[] keys;

  /** The operator's maximum parallelism must be this count. */
  public KeyGroups(int count) {
    keys = new int[count];
    BitSet found = new BitSet();
    for (int key = 0, left = count; left > 0; key++) {
      int group = KeyGroupRangeAssignment.assignToKeyGroup(key, count);
      if (!found.get(group)) {
        found.set(group);
        keys[group] = key;
        left--;
      }
    }
  }

  public int count() {
    return keys.length;
  }

  public int key(int group) {
    return keys[group];
  }

  /** Returns a key for a number, such that consecutive numbers go evenly to all subtasks. */
  public int spread(long number) {
    // Multiples of the golden ratio fill a range evenly, however many are taken.
    return keys[Seeds.below(number * 0x9E3779B97F4A7C15L, count())];
  }

  public int owner(int group, int parallelism) {
    return KeyGroupRangeAssignment.computeOperatorIndexForKeyGroup(count(), parallelism, group);
  }

  /** Opens a store for each key group that the operator's subtask owns. */
  public Map<Integer, StateStore> stores(AbstractStreamOperator<?> operator) {
    TaskInfo task = operator.getRuntimeContext().getTaskInfo();
    Preconditions.checkState(
        task.getMaxNumberOfParallelSubtasks() == count(),
        "the maximum parallelism of %s must stay %s",
        task.getTaskName(),
        count());
    MapState<String, byte[]> state =
        operator
            .getRuntimeContext()
            .getMapState(
                new MapStateDescriptor<>(
                    "cells", StringSerializer.INSTANCE, BytePrimitiveArraySerializer.INSTANCE));
    Map<Integer, StateStore> stores = new TreeMap<>();
    for (int group = 0; group < count(); group++) {
      if (owner(group, task.getNumberOfParallelSubtasks()) == task.getIndexOfThisSubtask()) {
        stores.put(group, new StateStore(new FlinkKeyValueState(operator, keys[group], state)));
      }
    }
    return stores;
  }

  /** Opens the store of an operator that has one subtask, and whose input is keyed by 0. */
  public static StateStore singleStore(AbstractStreamOperator<?> operator) {
    return requireNonNull(new KeyGroups(1).stores(operator).get(0));
  }
}
