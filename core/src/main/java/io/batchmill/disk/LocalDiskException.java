package io.batchmill.disk;

import org.jspecify.annotations.Nullable;

/** A failure of the local disk, which holds only what a restart rebuilds from a checkpoint. */
public final class LocalDiskException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public LocalDiskException(String problem, @Nullable Throwable cause) {
    super(
        problem
            + ". Local files are a cache of the checkpoint, so nothing is lost; give Flink's"
            + " io.tmp.dirs a sound disk with room, and the job resumes",
        cause);
  }
}
