package io.batchmill.jobs.job;

import io.batchmill.disk.LockFile;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.util.FileUtils;

/** Where a local run keeps its checkpoints. */
final class StateFolder implements Closeable {
  private static final Pattern CHECKPOINT = Pattern.compile("chk-\\d+|savepoint-.+");
  private static final Pattern JOB_ID = Pattern.compile("\\p{XDigit}{32}");
  private static final Pattern SAVEPOINT =
      Pattern.compile("savepoint-\\p{XDigit}{6}-\\p{XDigit}{12}");

  private final Path folder;
  private final LockFile lock;

  StateFolder(Path folder) throws IOException {
    this.folder = Files.createDirectories(folder);
    this.lock =
        LockFile.tryAcquire(folder.resolve("lock"), "")
            .orElseThrow(() -> new IOException("another run is using the state in " + folder));
  }

  /** Flink reads a URI without decoding it, so the path goes in as it is. */
  static String forFlink(Path path) {
    return new org.apache.flink.core.fs.Path("file", null, path.toAbsolutePath().toString())
        .toString();
  }

  Path path() {
    return folder;
  }

  /**
   * Checkpoints and savepoints go on counting after a resume, so the latest has the highest number.
   */
  Optional<Path> latestCheckpoint() throws IOException {
    try (Stream<Path> found =
        Files.find(
            folder,
            2,
            (path, attributes) ->
                CHECKPOINT.matcher(String.valueOf(path.getFileName())).matches())) {
      return found
          .filter(checkpoint -> Files.exists(checkpoint.resolve("_metadata")))
          .max(Comparator.comparingLong(StateFolder::number));
    }
  }

  /**
   * A savepoint's name lacks its checkpoint id, so it is read from the metadata, where it follows a
   * magic number and a version.
   */
  private static long number(Path checkpoint) {
    try (var in = new DataInputStream(Files.newInputStream(checkpoint.resolve("_metadata")))) {
      in.skipNBytes(2 * Integer.BYTES);
      return in.readLong();
    } catch (IOException e) {
      throw new UncheckedIOException("cannot read the checkpoint " + checkpoint, e);
    }
  }

  /**
   * Flink drops a finished job's last checkpoint, and an older one must not be resumed in its
   * place.
   */
  void discardCheckpoints() throws IOException {
    while (true) {
      try {
        Optional<Path> left = latestCheckpoint();
        if (left.isEmpty()) {
          return;
        }
        Files.deleteIfExists(left.get().resolve("_metadata"));
      } catch (UncheckedIOException e) {
        // Flink may be deleting a checkpoint while the search passes through it.
        if (!(e.getCause() instanceof NoSuchFileException)) {
          throw e;
        }
      }
    }
  }

  /** Deletes the folders that Flink made for checkpoints and savepoints, and leaves all others. */
  void deleteState() throws IOException {
    discardCheckpoints();
    try (DirectoryStream<Path> made =
        Files.newDirectoryStream(folder, StateFolder::isMadeByFlink)) {
      for (Path each : made) {
        FileUtils.deleteDirectory(each.toFile());
      }
    }
  }

  private static boolean isMadeByFlink(Path path) {
    String name = String.valueOf(path.getFileName());
    return Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)
        && (SAVEPOINT.matcher(name).matches()
            || (JOB_ID.matcher(name).matches() && Files.isDirectory(path.resolve("taskowned"))));
  }

  @Override
  public void close() throws IOException {
    lock.close();
  }
}
