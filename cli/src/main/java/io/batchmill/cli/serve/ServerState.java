package io.batchmill.cli.serve;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.batchmill.state.KeyValueState;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;
import org.rocksdb.Checkpoint;
import org.rocksdb.CompressionType;
import org.rocksdb.InfoLogLevel;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteOptions;

/**
 * The state of one served feed, in a RocksDB of its own. As in Flink, the working copy is thrown
 * away at a start, and only a checkpoint of it counts, whose files are hard links.
 */
final class ServerState implements Closeable {
  private static final String CHECKPOINT = "checkpoint-";

  private final Path folder;
  private final Options options;
  private final WriteOptions unlogged;
  private final RocksDB db;
  private long checkpoint;

  /** Opens the folder's latest checkpoint, if it has one. RocksDB's library must be loaded. */
  ServerState(Path folder) throws IOException {
    this.folder = Files.createDirectories(folder);
    try (DirectoryStream<Path> found =
        Files.newDirectoryStream(
            folder, path -> String.valueOf(path.getFileName()).matches(CHECKPOINT + "\\d+"))) {
      found.forEach(
          path ->
              checkpoint =
                  Math.max(
                      checkpoint,
                      Long.parseLong(
                          String.valueOf(path.getFileName()).substring(CHECKPOINT.length()))));
    }
    Path working = folder.resolve("working");
    FileUtils.deleteDirectory(working.toFile());
    deleteOtherCheckpoints();
    Files.createDirectory(working);
    if (checkpoint > 0) {
      copy(folder.resolve(CHECKPOINT + checkpoint), working);
    }
    options =
        new Options()
            .setCreateIfMissing(true)
            .setCompressionType(CompressionType.NO_COMPRESSION)
            .setInfoLogLevel(InfoLogLevel.WARN_LEVEL);
    unlogged = new WriteOptions().setDisableWAL(true);
    try {
      db = RocksDB.open(options, working.toString());
    } catch (RocksDBException e) {
      throw failure(e).getCause();
    }
  }

  private static void copy(Path from, Path to) throws IOException {
    try (DirectoryStream<Path> files = Files.newDirectoryStream(from)) {
      for (Path file : files) {
        if (file.toString().endsWith(".sst")) {
          Files.createLink(to.resolve(file.getFileName()), file);
        } else {
          Files.copy(file, to.resolve(file.getFileName()));
        }
      }
    }
  }

  /** Returns the entries whose names start with a prefix. */
  KeyValueState under(String prefix) {
    return new KeyValueState() {
      @Override
      public byte @Nullable [] get(String name) {
        try {
          return db.get(key(name));
        } catch (RocksDBException e) {
          throw failure(e);
        }
      }

      @Override
      public void put(String name, byte[] value) {
        try {
          db.put(unlogged, key(name), value);
        } catch (RocksDBException e) {
          throw failure(e);
        }
      }

      @Override
      public boolean remove(String name) {
        boolean existed = get(name) != null;
        try {
          if (existed) {
            db.delete(unlogged, key(name));
          }
        } catch (RocksDBException e) {
          throw failure(e);
        }
        return existed;
      }

      private byte[] key(String name) {
        return (prefix + "/" + name).getBytes(UTF_8);
      }
    };
  }

  /**
   * Makes all that has been written outlast the process. The new checkpoint appears by a rename.
   */
  void checkpoint() throws IOException {
    try (Checkpoint writer = Checkpoint.create(db)) {
      writer.createCheckpoint(folder.resolve(CHECKPOINT + ++checkpoint).toString());
    } catch (RocksDBException e) {
      throw failure(e).getCause();
    }
    deleteOtherCheckpoints();
  }

  private void deleteOtherCheckpoints() throws IOException {
    try (DirectoryStream<Path> found = Files.newDirectoryStream(folder, CHECKPOINT + "*")) {
      for (Path old : found) {
        if (!old.endsWith(CHECKPOINT + checkpoint)) {
          FileUtils.deleteDirectory(old.toFile());
        }
      }
    }
  }

  private UncheckedIOException failure(RocksDBException cause) {
    String message = "cannot use the server's state in " + folder + ": " + cause.getMessage();
    return new UncheckedIOException(message, new IOException(message));
  }

  @Override
  public void close() {
    db.close();
    unlogged.close();
    options.close();
  }
}
