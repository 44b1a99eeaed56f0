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

/** The hidden folder in which one delivery is written. */
final class StagingFolder {
  private static final int MAX_UNFORCED_FILES = 1024;

  private final Path path;
  private final ExecutorService disk;
  private final Deque<Future<?>> forcing = new ArrayDeque<>();
  private final Map<String, OutputStream> lineFiles = new HashMap<>();

  /** The random name keeps out a writer that was given up for dead but still runs. */
  StagingFolder(Folder folder, long number, ExecutorService disk) throws IOException {
    this.path = Files.createDirectory(folder.staging().resolve(number + "_" + UUID.randomUUID()));
    this.disk = disk;
  }

  /** Deletes the stages from this number on, which no completed checkpoint knows. */
  static void clearFrom(Folder folder, long number) throws IOException {
    try (DirectoryStream<Path> stages = Files.newDirectoryStream(folder.staging(), "[0-9]*_*")) {
      for (Path stage : stages) {
        String name = stage.getFileName().toString();
        if (Long.parseLong(name.substring(0, name.indexOf('_'))) >= number) {
          FileUtils.deleteDirectory(stage.toFile());
        }
      }
    }
  }

  String name() {
    return path.getFileName().toString();
  }

  void add(Batch batch) throws IOException, InterruptedException {
    add(Folder.stagedBatch(path, batch.split(), batch.step()), batch.bytes());
  }

  void addSummary(byte[] json) throws IOException, InterruptedException {
    add(path.resolve(Folder.SUMMARY), json);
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

  /** Returns when all of it would survive a power cut. */
  void seal() throws IOException, InterruptedException {
    for (Map.Entry<String, OutputStream> file : lineFiles.entrySet()) {
      file.getValue().close();
      force(path.resolve(file.getKey()));
    }
    force(path);
    awaitAllBut(0);
  }

  /** Many files are forced at once, so that they share the disk's flushes. */
  private void force(Path file) throws IOException, InterruptedException {
    forcing.add(
        disk.submit(
            () -> {
              Folder.force(file);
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

  /** Gives up a stage that no delivery names, and frees its room on the disk. */
  void discard() {
    IOUtils.closeAllQuietly(lineFiles.values());
    FileUtils.deleteDirectoryQuietly(path.toFile());
  }
}
