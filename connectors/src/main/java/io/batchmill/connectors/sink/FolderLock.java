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

/**
 * A lock that keeps every other run out of an output folder, until it is closed or its process
 * ends.
 */
final class FolderLock implements Closeable {
  private static final Logger log = LoggerFactory.getLogger(FolderLock.class);

  private final FolderLayout folder;
  private @Nullable LockFile lock;
  private @Nullable String fileIdentity;

  FolderLock(FolderLayout folder) {
    this.folder = folder;
  }

  /**
   * Locks the folder, unless the same run has done so already.
   *
   * @param runId the same for everything that locks the folder for one feed of one job: the local
   *     client, the writer, and an earlier writer that Flink has given up but that still runs
   * @throws SettingException if another run has the folder
   */
  void acquire(String runId) throws IOException {
    Files.createDirectories(folder.staging());
    Path file = folder.lock();
    try {
      lock = LockFile.tryAcquire(file, runId).orElse(null);
    } catch (IOException e) {
      log.warn(
          "cannot lock {} ({}), so a second run there would not be refused", file, e.getMessage());
      return;
    }
    if (lock == null && !LockFile.holder(file).equals(runId)) {
      throw new SettingException(
          "another run or feed is writing to %s. Stop it, or choose another output.dir"
              .formatted(folder.root()));
    }
    fileIdentity = LockFile.identity(file);
  }

  /** Throws if the lock file was deleted, because the folder may have another writer by now. */
  void checkHeld() throws IOException {
    Path file = folder.lock();
    if (fileIdentity != null && !fileIdentity.equals(LockFile.identity(file))) {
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
