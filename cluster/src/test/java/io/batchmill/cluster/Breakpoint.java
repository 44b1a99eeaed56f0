package io.batchmill.cluster;

import java.util.List;

/** A method at which to halt a process, since a kill at a random moment would seldom hit it. */
record Breakpoint(String className, String method) {
  private static final String SINK = "io.batchmill.connectors.sink.";

  /** A transaction is flushed, and the checkpoint that would hold it is not yet complete. */
  static final Breakpoint PRE_COMMITTED = new Breakpoint(SINK + "TopicCommittable", "write");

  /** A complete checkpoint holds a transaction, and the broker is not yet told to commit it. */
  static final Breakpoint ABOUT_TO_COMMIT =
      new Breakpoint(SINK + "TopicCommitter$FailureHandler", "<init>");

  /** The JobManager has stored a checkpoint as complete, and has told no task yet. */
  static final Breakpoint ABOUT_TO_NOTIFY =
      new Breakpoint(
          "org.apache.flink.runtime.checkpoint.CheckpointCoordinator", "sendAcknowledgeMessages");

  /** A file is open, and one of its lines is being rejected. */
  static final Breakpoint REJECTING_A_LINE =
      new Breakpoint("io.batchmill.connectors.source.FileSplitReader$Line", "place");

  /** Files are staged, and the checkpoint that would hold them is not yet complete. */
  static final Breakpoint STAGED = new Breakpoint(SINK + "FolderCommittable", "write");

  /** A complete checkpoint holds staged files, and one of them is about to move into place. */
  static final Breakpoint ABOUT_TO_MOVE = new Breakpoint(SINK + "FolderCommitter", "move");

  /** The input has ended, and the last checkpoint is not yet complete. */
  static final Breakpoint ABOUT_TO_SUM_UP = new Breakpoint(SINK + "StagingFolder", "addSummary");

  /** Crashes the process when it gets here. */
  void crash(FlinkCluster.Member process) throws Exception {
    try (Debugger debugger = new Debugger(this, List.of(process))) {
      debugger.halt(() -> true).jvm().crash();
    }
  }
}
