package io.batchmill.disk;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Optional;
import org.apache.commons.io.FileUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A folder that is deleted when it is closed. If its process is killed, the next process that makes
 * such a folder beside it deletes it.
 */
public final class TemporaryFolder implements Closeable {
  private static final Logger log = LoggerFactory.getLogger(TemporaryFolder.class);
  private static final String PREFIX = "batchmill-";
  private static final String LOCK = "batchmill-temporary.lock";

  private final Path path;
  private final LockFile lock;

  private TemporaryFolder(Path path, LockFile lock) {
    this.path = path;
    this.lock = lock;
  }

  /** Makes a new one, and deletes those beside it that killed processes of this user have left. */
  public static TemporaryFolder in(Path parent) throws IOException {
    Path path = Files.createTempDirectory(Files.createDirectories(parent), PREFIX);
    try (DirectoryStream<Path> others = Files.newDirectoryStream(parent, PREFIX + "*")) {
      for (Path other : others) {
        deleteIfAbandoned(other, path);
      }
    } catch (IOException e) {
      log.debug("cannot list {}", parent, e);
    }
    return tryLock(path).orElseThrow();
  }

  private static Optional<TemporaryFolder> tryLock(Path path) throws IOException {
    return LockFile.tryAcquire(path.resolve(LOCK), "process " + ProcessHandle.current().pid())
        .map(lock -> new TemporaryFolder(path, lock));
  }

  private static void deleteIfAbandoned(Path other, Path own) {
    try {
      // A new folder's lock file is empty until its lock is held.
      if (Files.isDirectory(other, LinkOption.NOFOLLOW_LINKS)
          && Files.getOwner(other).equals(Files.getOwner(own))
          && other.resolve(LOCK).toFile().length() > 0) {
        tryLock(other).ifPresent(TemporaryFolder::close);
      }
    } catch (IOException e) {
      log.debug("cannot tell whether {} is in use", other, e);
    }
  }

  public Path path() {
    return path;
  }

  /**
   * Deletes the folder. The lock file goes last, so that a later process can finish an interrupted
   * deletion.
   */
  @Override
  public void close() {
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(path)) {
      for (Path entry : entries) {
        if (!entry.endsWith(LOCK)) {
          FileUtils.forceDelete(entry.toFile());
        }
      }
      lock.close();
      Files.delete(path);
    } catch (IOException e) {
      log.debug("cannot delete {}", path, e);
    }
  }
}
