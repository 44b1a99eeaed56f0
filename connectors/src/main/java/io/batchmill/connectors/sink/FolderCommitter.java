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
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.util.FileUtils;

/** Moves deliveries into place: lines, batches by step, summary. Any of it can be done again. */
record FolderCommitter(Folder folder) implements Committer<Delivery> {
  @Override
  public void commit(Collection<CommitRequest<Delivery>> requests) throws IOException {
    for (CommitRequest<Delivery> request : requests) {
      commit(request.getCommittable());
    }
  }

  void commit(Delivery delivery) throws IOException {
    Path stage = folder.staging().resolve(delivery.stage());
    FolderProgress before = delivery.before();
    FolderProgress after = delivery.after();
    try {
      for (String name : Folder.LINE_FILES) {
        append(stage.resolve(name), folder.file(name), before.length(name), after.length(name));
      }
      for (String split : after.lengths().keySet()) {
        if (!Folder.LINE_FILES.contains(split) && before.length(split) < after.length(split)) {
          for (long step = before.length(split); step < after.length(split); step++) {
            move(Folder.stagedBatch(stage, split, step), folder.batch(split, step));
          }
          Folder.force(folder.file(split));
        }
      }
      if (delivery.last()) {
        move(stage.resolve(Folder.SUMMARY), folder.file(Folder.SUMMARY));
        Folder.force(folder.root());
      }
      FileUtils.deleteDirectory(stage.toFile());
    } catch (IOException e) {
      throw folder.cannotWrite(e);
    }
  }

  /** Writes at a fixed offset, so that a second try covers what the first one left. */
  private static void append(Path staged, Path target, long from, long to) throws IOException {
    boolean pending = Files.exists(staged);
    if (target.toFile().length() < (pending ? from : to)) {
      throw gone("a part of " + target);
    } else if (pending) {
      try (FileChannel file = FileChannel.open(target, StandardOpenOption.WRITE)) {
        Files.copy(staged, Channels.newOutputStream(file.position(from)));
        file.force(false);
      }
    }
  }

  private static void move(Path staged, Path target) throws IOException {
    try {
      Files.move(staged, target, StandardCopyOption.ATOMIC_MOVE);
    } catch (NoSuchFileException e) {
      if (!Files.exists(target)) {
        throw gone(target.toString());
      }
    }
  }

  private static SuppressRestartsException gone(String what) {
    return new SuppressRestartsException(
        new IOException(
            what
                + " is gone, though the job's state counts it as written. Put it back, or start"
                + " anew with an empty folder and no state"));
  }

  @Override
  public void close() {}
}
