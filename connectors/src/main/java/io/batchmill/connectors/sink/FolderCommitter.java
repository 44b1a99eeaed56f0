package io.batchmill.connectors.sink;

import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Collection;
import java.util.Objects;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.util.FileUtils;

/**
 * Moves staged files into place: first the lines, then the batches by step, and the summary last. A
 * commit that breaks off at any point can be repeated.
 */
record FolderCommitter(FolderLayout folder) implements Committer<FolderCommittable> {
  @Override
  public void commit(Collection<CommitRequest<FolderCommittable>> requests) throws IOException {
    for (CommitRequest<FolderCommittable> request : requests) {
      commit(request.getCommittable());
    }
  }

  void commit(FolderCommittable committable) throws IOException {
    Path staging = folder.staging().resolve(committable.stagingName());
    FolderWriterState before = committable.before();
    FolderWriterState after = committable.after();
    try {
      for (String name : FolderLayout.LINE_FILES) {
        append(staging.resolve(name), folder.file(name), before.length(name), after.length(name));
      }
      for (String split : after.lengths().keySet()) {
        if (!FolderLayout.LINE_FILES.contains(split)
            && before.length(split) < after.length(split)) {
          for (long step = before.length(split); step < after.length(split); step++) {
            move(FolderLayout.stagedBatch(staging, split, step), folder.batch(split, step));
          }
          FolderLayout.force(folder.file(split));
        }
      }
      if (committable.last()) {
        move(staging.resolve(FolderLayout.SUMMARY), folder.file(FolderLayout.SUMMARY));
        FolderLayout.force(folder.root());
      }
      FileUtils.deleteDirectory(staging.toFile());
    } catch (IOException e) {
      throw folder.cannotWrite(e);
    }
  }

  /** Writes at a fixed offset, so that a second try covers what the first one left. */
  private static void append(Path staged, Path target, long from, long to) throws IOException {
    boolean pending = Files.exists(staged);
    if (target.toFile().length() < (pending ? from : to)) {
      throw missing("a part of " + target);
    } else if (pending) {
      try (FileChannel file =
          FileChannel.open(target, StandardOpenOption.WRITE, StandardOpenOption.CREATE)) {
        Files.copy(staged, Channels.newOutputStream(file.position(from)));
        file.force(false);
      }
      if (from == 0) {
        FolderLayout.force(Objects.requireNonNull(target.getParent()));
      }
    }
  }

  private static void move(Path staged, Path target) throws IOException {
    try {
      Files.move(staged, target, StandardCopyOption.ATOMIC_MOVE);
    } catch (NoSuchFileException e) {
      if (!Files.exists(target)) {
        throw missing(target.toString());
      }
    }
  }

  private static SuppressRestartsException missing(String what) {
    return new SuppressRestartsException(
        new IOException(
            what
                + " is gone, though the job's state counts it as written. Put it back, or start"
                + " anew with an empty folder and no state"));
  }

  @Override
  public void close() {}
}
