package io.batchmill.operators.feed;

import java.io.DataInputStream;
import java.io.IOException;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.runtime.state.CompletedCheckpointStorageLocation;
import org.apache.flink.runtime.state.OperatorStateHandle;
import org.apache.flink.runtime.state.filesystem.AbstractFsCheckpointStorageAccess;

/**
 * Reads the feeds' settings from a checkpoint or savepoint, to check them before a job is
 * submitted. Flink itself would refuse a changed number of shards or fewer hops, but with a message
 * that names no setting.
 */
public final class SavedFeeds {
  private static final String PLANNER_UID_SUFFIX = "/" + FeedTopology.PLAN;

  private final Map<String, OperatorState> planners = new TreeMap<>();
  private final Set<String> uidsWithKeyedState = new HashSet<>();
  private final Set<String> finishedUids = new HashSet<>();

  public SavedFeeds(String path) throws IOException {
    CompletedCheckpointStorageLocation location =
        AbstractFsCheckpointStorageAccess.resolveCheckpointPointer(path);
    try (DataInputStream in = new DataInputStream(location.getMetadataHandle().openInputStream())) {
      for (OperatorState operator :
          Checkpoints.loadCheckpointMetadata(
                  in, getClass().getClassLoader(), location.getExternalPointer())
              .getOperatorStates()) {
        String uid = operator.getOperatorUid().orElse("");
        if (operator.getStates().stream()
            .anyMatch(state -> state.getManagedKeyedState().hasState())) {
          uidsWithKeyedState.add(uid);
        }
        if (operator.isFullyFinished()) {
          finishedUids.add(uid);
        }
        if (uid.endsWith(PLANNER_UID_SUFFIX)) {
          planners.put(uid.substring(0, uid.length() - PLANNER_UID_SUFFIX.length()), operator);
        }
      }
    }
  }

  public boolean hasFinished(String uid) {
    return finishedUids.contains(uid);
  }

  public boolean hasKeyedState(String uid) {
    return uidsWithKeyedState.contains(uid);
  }

  public Set<String> names() {
    return planners.keySet();
  }

  /**
   * Refuses settings that do not fit their feed's state. A new or finished feed has no state to
   * check.
   */
  public void check(SavedSettings settings) throws IOException {
    OperatorState planner = planners.get(settings.feed());
    if (planner == null) {
      return;
    }
    for (OperatorSubtaskState subtask : planner.getStates()) {
      for (OperatorStateHandle handle : subtask.getRawOperatorState()) {
        try (FSDataInputStream in = handle.openInputStream()) {
          settings.checkAgainst(in);
        }
      }
    }
  }
}
