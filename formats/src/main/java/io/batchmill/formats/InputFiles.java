package io.batchmill.formats;

import static java.util.Objects.requireNonNull;

import io.batchmill.formats.parser.DescriptionBuilder;
import io.batchmill.input.Rejection;
import io.batchmill.input.Warning;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the files that {@code input.file} names. */
public final class InputFiles {
  private static final Pattern WILDCARD = Pattern.compile("[*?\\[{]");

  private InputFiles() {}

  /**
   * Returns one file, the files directly in a folder, or those that a glob matches, as absolute
   * paths in order of name. Hidden files count only if they are named in full.
   */
  public static List<Path> list(Path folderOfJobFile, String fileOrFolderOrGlob)
      throws IOException {
    try {
      Path named = folderOfJobFile.resolve(fileOrFolderOrGlob).toAbsolutePath().normalize();
      if (Files.isRegularFile(named)) {
        return List.of(named);
      } else if (Files.isDirectory(named)) {
        String below =
            subfolders(named).isEmpty() ? "" : "; " + subfolderAdvice(fileOrFolderOrGlob);
        return matching(named, "*", 1, "the folder " + named + " holds no files" + below);
      } else if (Files.exists(named)) {
        throw new IOException(named + " is not a regular file");
      }
      Matcher wildcard = WILDCARD.matcher(fileOrFolderOrGlob);
      if (!wildcard.find()) {
        throw new IOException("there is no file " + named);
      }
      int cut = fileOrFolderOrGlob.lastIndexOf('/', wildcard.start()) + 1;
      Path folder = folderOfJobFile.resolve(fileOrFolderOrGlob.substring(0, cut));
      String glob = fileOrFolderOrGlob.substring(cut);
      return matching(
          folder.toAbsolutePath().normalize(),
          // As in a shell, "**/" also matches no folder at all.
          glob.replace("**/", "{**/,}"),
          glob.contains("**") ? Integer.MAX_VALUE : Path.of(glob).getNameCount(),
          "no file matches " + named);
    } catch (IllegalArgumentException e) {
      throw new IOException(Rejection.quote(fileOrFolderOrGlob) + " is no valid path or glob", e);
    } catch (UncheckedIOException e) {
      throw new IOException("cannot list " + requireNonNull(e.getCause()).getMessage(), e);
    }
  }

  /** Returns a warning if the name is a folder whose subfolders {@link #list} leaves out. */
  public static List<Warning> subfolderWarnings(Path folderOfJobFile, String name)
      throws IOException {
    Path folder = folderOfJobFile.resolve(name);
    List<String> subfolders = Files.isDirectory(folder) ? subfolders(folder) : List.of();
    return subfolders.isEmpty()
        ? List.of()
        : List.of(
            new Warning(
                "subfolders",
                "the subfolders of %s are left out: %s; %s"
                    .formatted(
                        name, DescriptionBuilder.abbreviate(subfolders), subfolderAdvice(name))));
  }

  private static List<String> subfolders(Path folder) throws IOException {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries
          .filter(Files::isDirectory)
          .map(folder::relativize)
          .filter(subfolder -> !isHidden(subfolder))
          .map(subfolder -> DescriptionBuilder.name(subfolder.toString()))
          .sorted()
          .toList();
    }
  }

  private static String subfolderAdvice(String folder) {
    return "to read subfolders too, set input.file: '" + folder.replaceFirst("/*$", "/**'");
  }

  private static List<Path> matching(Path folder, String glob, int depth, String noMatchMessage)
      throws IOException {
    PathMatcher matcher = folder.getFileSystem().getPathMatcher("glob:" + glob);
    if (!Files.isDirectory(folder)) {
      throw new IOException(noMatchMessage);
    }
    try (Stream<Path> found = Files.walk(folder, depth, FileVisitOption.FOLLOW_LINKS)) {
      List<Path> files =
          found
              .filter(Files::isRegularFile)
              .map(folder::relativize)
              .filter(file -> matcher.matches(file) && !isHidden(file))
              .map(folder::resolve)
              .sorted(Comparator.comparing(Path::toString))
              .toList();
      if (files.isEmpty()) {
        throw new IOException(noMatchMessage);
      }
      return files;
    }
  }

  /** Spark and Hadoop hide their markers, such as _SUCCESS, behind an underscore. */
  private static boolean isHidden(Path relative) {
    for (Path part : relative) {
      if (part.toString().startsWith(".") || part.toString().startsWith("_")) {
        return true;
      }
    }
    return false;
  }
}
