package io.batchmill.jobs.job;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Unpacks stored state. */
final class Archives {
  private Archives() {}

  /** Leaves files that are already right alone, since another build may be reading them. */
  static void unzip(Path archive, Path target) throws IOException {
    try (FileSystem zip = FileSystems.newFileSystem(archive);
        Stream<Path> entries = Files.walk(zip.getPath(""))) {
      for (Path entry : entries.toList()) {
        Path path = target.resolve(entry.toString());
        if (Files.isDirectory(entry)) {
          Files.createDirectories(path);
        } else if (!Files.exists(path) || Files.mismatch(entry, path) >= 0) {
          Files.write(path, Files.readAllBytes(entry));
        }
      }
    }
  }
}
