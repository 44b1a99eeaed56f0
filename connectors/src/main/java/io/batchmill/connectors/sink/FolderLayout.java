package io.batchmill.connectors.sink;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Knows the names of the files and subfolders of an output folder. */
record FolderLayout(Path root) {
  static final String DICTIONARY = "dictionary.jsonl";
  static final String REJECTED = "rejected.jsonl";
  static final String SUMMARY = "summary.json";

  /** Only a feed that mirrors its features has this file, from its first change on. */
  static final String FEATURES = "features.jsonl";

  static final List<String> LINE_FILES = List.of(DICTIONARY, REJECTED, FEATURES);

  Path file(String name) {
    return root.resolve(name);
  }

  Path batch(String split, long step) {
    String digits = Long.toString(step);
    String zeros = "0".repeat(Math.max(0, 9 - digits.length()));
    return root.resolve(split).resolve(zeros + digits + ".safetensors");
  }

  /**
   * The hidden folder that holds one {@link StagingFolder} for each checkpoint that is not yet
   * committed.
   */
  Path staging() {
    return root.resolve(".staging");
  }

  /** The lock file, which exists while a run writes to the folder, and after one was killed. */
  Path lock() {
    return staging().resolve("lock");
  }

  static Path stagedBatch(Path stagingFolder, String split, long step) {
    return stagingFolder.resolve(split + "." + step);
  }

  /** Creates the subfolders and line files that are missing. They exist even if they stay empty. */
  void create(List<String> splits) throws IOException {
    Files.createDirectories(staging());
    for (String split : splits) {
      Files.createDirectories(root.resolve(split));
    }
    for (String name : List.of(DICTIONARY, REJECTED)) {
      Files.write(file(name), new byte[0], StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }
  }

  /** Waits until a file's bytes, or a folder's names, are on the disk. */
  static void force(Path path) throws IOException {
    try (FileChannel channel = FileChannel.open(path)) {
      channel.force(false);
    }
  }

  IOException cannotWrite(Exception cause) {
    return new IOException(
        "cannot write to folder " + root + ": " + ExceptionUtils.getRootCauseMessage(cause), cause);
  }
}
