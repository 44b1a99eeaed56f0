package io.batchmill.connectors.sink;

import io.batchmill.disk.LockFile;
import io.batchmill.operators.settings.SettingException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps every other run out of an output folder, until it is closed or its process ends. */
final class FolderClaim implements Closeable {
  private static final Logger log = LoggerFactory.getLogger(FolderClaim.class);

  private final Folder folder;
  private @Nullable LockFile lock;
  private @Nullable String identity;

  FolderClaim(Folder folder) {
    this.folder = folder;
  }

  /**
   * @param run the same for all claims of one feed of one job, which do not exclude each other: a
   *     local run's, its writer's, and that of a writer that was given up for dead but still runs
   * @throws SettingException if another run has the folder
   */
  void take(String run) throws IOException {
    Files.createDirectories(folder.staging());
    Path file = folder.lock();
    try {
      lock = LockFile.tryAcquire(file, run).orElse(null);
    } catch (IOException e) {
      log.warn(
          "cannot lock {} ({}), so a second run there would not be refused", file, e.getMessage());
      return;
    }
    if (lock == null && !LockFile.holder(file).equals(run)) {
      throw new SettingException(
          "another run or feed is writing to %s. Stop it, or choose another output.dir"
              .formatted(folder.root()));
    }
    identity = LockFile.identity(file);
  }

  /** A folder that was deleted and made anew may have another writer by now. */
  void confirm() throws IOException {
    Path file = folder.lock();
    if (identity != null && !identity.equals(LockFile.identity(file))) {
      throw new IOException(file + " was deleted while the job ran");
    }
  }

  @Override
  public void close() throws IOException {
    if (lock != null) {
      lock.close();
    }
  }
}
