package io.batchmill.connectors.sink;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.batchmill.batch.Safetensors;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.io.file.PathUtils;

/**
 * Tells what runs have written to a folder from the user's own files beside it, such as a model's
 * weights or a copy of a split.
 *
 * @param splits those of this run; an earlier one may have had others
 */
record EarlierOutput(FolderLayout folder, List<String> splits) {
  private static final Pattern BATCH_NAME = Pattern.compile("\\d{9,}\\.safetensors");
  private static final Pattern FEATURE_CHANGE =
      Pattern.compile("(?d)\\{\"type\":(?=.*,\"tick\":)(?=.*,\"version\":)");
  private static final int FEATURE_CHANGE_PREFIX_BYTES = 4096;

  boolean holdsBatches() throws IOException {
    return !splitFolders().isEmpty();
  }

  /** A user's input may well have the name of the file of mirrored features. */
  boolean holdsMirroredFeatures() throws IOException {
    Path file = folder.file(FolderLayout.FEATURES);
    if (!Files.isRegularFile(file)) {
      return false;
    }
    try (InputStream in = Files.newInputStream(file)) {
      String start = new String(in.readNBytes(FEATURE_CHANGE_PREFIX_BYTES), ISO_8859_1);
      return FEATURE_CHANGE.matcher(start).lookingAt();
    }
  }

  /**
   * The summary goes first and the dictionary last, so that what an interruption leaves is neither
   * taken for a finished run nor left without its dictionary.
   */
  void delete() throws IOException {
    Files.deleteIfExists(folder.file(FolderLayout.SUMMARY));
    for (Path split : splitFolders()) {
      try (DirectoryStream<Path> batches =
          Files.newDirectoryStream(split, EarlierOutput::hasBatchName)) {
        for (Path batch : batches) {
          Files.delete(batch);
        }
      }
      if (!splits.contains(nameOf(split))
          && !Files.isSymbolicLink(split)
          && PathUtils.isEmptyDirectory(split)) {
        Files.delete(split);
      }
    }
    if (holdsMirroredFeatures()) {
      Files.delete(folder.file(FolderLayout.FEATURES));
    }
    StagingFolder.clearFrom(folder, 0);
    Files.deleteIfExists(folder.file(FolderLayout.REJECTED));
    // A server notices a new dictionary by its inode, which a file made after a delete may reuse.
    Path empty = Files.write(folder.staging().resolve(FolderLayout.DICTIONARY), new byte[0]);
    Files.move(empty, folder.file(FolderLayout.DICTIONARY), StandardCopyOption.ATOMIC_MOVE);
  }

  /** Returns the subfolders that hold batches of the split that they are named after. */
  private List<Path> splitFolders() throws IOException {
    List<Path> found = new ArrayList<>();
    try (DirectoryStream<Path> subfolders =
        Files.newDirectoryStream(
            folder.root(), path -> Files.isDirectory(path) && Files.isReadable(path))) {
      for (Path subfolder : subfolders) {
        try (DirectoryStream<Path> batches =
            Files.newDirectoryStream(subfolder, EarlierOutput::hasBatchName)) {
          Iterator<Path> files = batches.iterator();
          String name = nameOf(subfolder);
          if (files.hasNext() && (splits.contains(name) || isBatchOf(name, files.next()))) {
            found.add(subfolder);
          }
        }
      }
    }
    return found;
  }

  private static boolean hasBatchName(Path file) {
    return BATCH_NAME.matcher(nameOf(file)).matches() && Files.isRegularFile(file);
  }

  private static boolean isBatchOf(String split, Path file) throws IOException {
    if (Files.size(file) > Integer.MAX_VALUE - 8) {
      return false;
    }
    try {
      return split.equals(Safetensors.parse(Files.readAllBytes(file)).metadata().get("split"));
    } catch (IllegalArgumentException notABatch) {
      return false;
    }
  }

  private static String nameOf(Path path) {
    return String.valueOf(path.getFileName());
  }
}
