package io.batchmill.connectors.sink;

import io.batchmill.batch.Batch;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import org.apache.flink.util.FileUtils;
import org.apache.flink.util.IOUtils;

/**
 * The hidden folder that holds the files of one {@link FolderCommittable} until it is committed.
 */
final class StagingFolder {
  private static final int MAX_UNFORCED_FILES = 1024;

  private final Path path;
  private final ExecutorService syncThreads;
  private final Deque<Future<?>> forcing = new ArrayDeque<>();
  private final Map<String, OutputStream> lineFiles = new HashMap<>();

  /**
   * The name has a random part, so that a writer that Flink has given up but that still runs cannot
   * use the same folder.
   */
  StagingFolder(FolderLayout folder, long number, ExecutorService syncThreads) throws IOException {
    this.path = Files.createDirectory(folder.staging().resolve(number + "_" + UUID.randomUUID()));
    this.syncThreads = syncThreads;
  }

  /** Deletes the staging folders from this number on, which no completed checkpoint refers to. */
  static void clearFrom(FolderLayout folder, long number) throws IOException {
    try (DirectoryStream<Path> folders = Files.newDirectoryStream(folder.staging(), "[0-9]*_*")) {
      for (Path staging : folders) {
        String name = staging.getFileName().toString();
        if (Long.parseLong(name.substring(0, name.indexOf('_'))) >= number) {
          FileUtils.deleteDirectory(staging.toFile());
        }
      }
    }
  }

  String name() {
    return path.getFileName().toString();
  }

  void add(Batch batch) throws IOException, InterruptedException {
    add(FolderLayout.stagedBatch(path, batch.split(), batch.step()), batch.bytes());
  }

  void addSummary(byte[] json) throws IOException, InterruptedException {
    add(path.resolve(FolderLayout.SUMMARY), json);
  }

  private void add(Path file, byte[] bytes) throws IOException, InterruptedException {
    Files.write(file, bytes, StandardOpenOption.CREATE_NEW);
    force(file);
  }

  void addLine(String file, byte[] line) throws IOException {
    OutputStream lines = lineFiles.get(file);
    if (lines == null) {
      lines = new BufferedOutputStream(Files.newOutputStream(path.resolve(file)), 1 << 16);
      lineFiles.put(file, lines);
    }
    lines.write(line);
  }

  /** Closes the line files, and returns once every file would survive a power cut. */
  void sync() throws IOException, InterruptedException {
    for (Map.Entry<String, OutputStream> file : lineFiles.entrySet()) {
      file.getValue().close();
      force(path.resolve(file.getKey()));
    }
    force(path);
    awaitAllBut(0);
  }

  /**
   * Forces a file to disk in the background. Files that are forced at the same time share the
   * disk's flushes.
   */
  private void force(Path file) throws IOException, InterruptedException {
    forcing.add(
        syncThreads.submit(
            () -> {
              FolderLayout.force(file);
              return file;
            }));
    awaitAllBut(MAX_UNFORCED_FILES);
  }

  private void awaitAllBut(int files) throws IOException, InterruptedException {
    try {
      while (forcing.size() > files) {
        forcing.remove().get();
      }
    } catch (ExecutionException e) {
      throw new IOException(e);
    }
  }

  /** Deletes the folder. Call it only if no committable refers to the folder. */
  void discard() {
    IOUtils.closeAllQuietly(lineFiles.values());
    FileUtils.deleteDirectoryQuietly(path.toFile());
  }
}
