package io.batchmill.operators.feed;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.api.common.JobID;

/**
 * Lets the tasks of a job ask for a checkpoint, if the job runs inside a process that listens. On a
 * cluster nobody does, and checkpoints come at Flink's interval.
 */
public record CheckpointDemand(JobID job) {
  private static final Map<JobID, Runnable> LISTENERS = new ConcurrentHashMap<>();

  /** The listener runs on the tasks' threads, and must not block. */
  public void listen(Runnable listener) {
    LISTENERS.put(job, listener);
  }

  public void stopListening() {
    LISTENERS.remove(job);
  }

  /** There is output to publish, or progress that is worth saving. */
  public void ask() {
    Runnable listener = LISTENERS.get(job);
    if (listener != null) {
      listener.run();
    }
  }
}
