package io.batchmill.formats.file;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** This machine's files, with relative paths starting at the folder of the job file. */
public record LocalStorage(String folderOfJobFile) implements Storage {
  @Override
  public String resolve(String name) {
    return Path.of(folderOfJobFile).resolve(name).toAbsolutePath().normalize().toString();
  }

  @Override
  public Optional<Status> status(String path) throws IOException {
    if (!Files.exists(Path.of(path))) {
      return Optional.empty();
    }
    BasicFileAttributes found = Files.readAttributes(Path.of(path), BasicFileAttributes.class);
    if (found.isOther()) {
      throw new IOException(path + " is not a regular file");
    }
    return Optional.of(
        new Status(found.isDirectory(), found.size(), found.lastModifiedTime().toMillis()));
  }

  @Override
  public List<String> files(String folder, int depth) throws IOException {
    Path root = Path.of(folder);
    try (Stream<Path> found = Files.walk(root, depth, FileVisitOption.FOLLOW_LINKS)) {
      return found.filter(Files::isRegularFile).map(root::relativize).map(Path::toString).toList();
    } catch (UncheckedIOException e) {
      throw new IOException("cannot list " + requireNonNull(e.getCause()).getMessage(), e);
    }
  }

  @Override
  public List<String> subfolders(String folder) throws IOException {
    try (Stream<Path> entries = Files.list(Path.of(folder))) {
      return entries.filter(Files::isDirectory).map(each -> "" + each.getFileName()).toList();
    }
  }

  @Override
  public SeekableByteChannel open(String path) throws IOException {
    return Files.newByteChannel(Path.of(path));
  }
}
