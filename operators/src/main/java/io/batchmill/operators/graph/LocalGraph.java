package io.batchmill.operators.graph;

import io.batchmill.sampling.SharedSnapshots;
import java.io.File;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;

/**
 * Connects the operators of one subtask of a graph feed, which Flink puts into one slot, through
 * their {@link SharedSnapshots}. They open and close in any order.
 */
final class LocalGraph implements AutoCloseable {
  private static final Map<Key, LocalGraph> OPEN = new HashMap<>();

  final SharedSnapshots snapshots = new SharedSnapshots();
  private final Key key;
  private int users;
  private boolean lastStepHasOpened;

  private record Key(JobID job, String feed, int subtask) {}

  private LocalGraph(Key key) {
    this.key = key;
  }

  static LocalGraph open(AbstractStreamOperator<?> operator, String feed, boolean isLastStep) {
    RuntimeContext context = operator.getRuntimeContext();
    Key key =
        new Key(
            context.getJobInfo().getJobId(), feed, context.getTaskInfo().getIndexOfThisSubtask());
    synchronized (OPEN) {
      LocalGraph graph = OPEN.computeIfAbsent(key, LocalGraph::new);
      graph.users++;
      graph.lastStepHasOpened |= isLastStep;
      return graph;
    }
  }

  /** Returns the subtask's folder for local files, among Flink's {@code io.tmp.dirs}. */
  static Path folder(AbstractStreamOperator<?> operator) {
    File[] folders =
        operator.getContainingTask().getEnvironment().getIOManager().getSpillingDirectories();
    int subtask = operator.getRuntimeContext().getTaskInfo().getIndexOfThisSubtask();
    return folders[subtask % folders.length].toPath();
  }

  @Override
  public void close() {
    synchronized (OPEN) {
      // With a short input, the writer can finish before the steps have started.
      if (--users == 0 && (lastStepHasOpened || snapshots.isEmpty())) {
        snapshots.releaseUpTo(Long.MAX_VALUE);
        OPEN.remove(key);
      }
    }
  }
}
