package io.batchmill.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.batchmill.formats.file.Storage;
import io.batchmill.formats.parser.DescriptionBuilder;
import io.batchmill.input.Rejection;
import io.batchmill.input.Warning;
import java.io.IOException;
import java.io.Serializable;
import java.net.URLDecoder;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The files that {@code input.file} names.
 *
 * @param root the folder that the search began in, with a "/" at its end
 * @param paths absolute, and in order of name
 * @param warnings about what is left out
 */
public record InputFiles(Storage storage, String root, List<String> paths, List<Warning> warnings)
    implements Serializable {
  private static final Pattern WILDCARD = Pattern.compile("[*?\\[{]");
  private static final Pattern PARTITION = Pattern.compile("([^=]+)=(.*)");
  private static final String NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__";

  /**
   * Finds one file, the files in a folder, or those that a glob matches. Hidden files count only if
   * they are named in full.
   *
   * @param isPartitioned whether a file is of a format that takes fields from folders such as
   *     {@code day=3}. Only then does a folder include such subfolders.
   */
  public static InputFiles find(Storage storage, String name, Predicate<String> isPartitioned)
      throws IOException {
    try {
      String named = storage.resolve(name);
      Optional<Storage.Status> status = storage.status(named);
      if (status.isPresent() && status.get().folder()) {
        return inFolder(storage, name, isPartitioned);
      } else if (status.isPresent()) {
        return new InputFiles(
            storage, named.substring(0, named.lastIndexOf('/') + 1), List.of(named), List.of());
      }
      Matcher wildcard = WILDCARD.matcher(name);
      if (!wildcard.find()) {
        throw new IOException("there is no file " + named);
      }
      int cut = name.lastIndexOf('/', wildcard.start()) + 1;
      String root = asRoot(storage.resolve(name.substring(0, cut)));
      List<String> found = matching(storage, root, name.substring(cut));
      if (found.isEmpty()) {
        throw new IOException("no file matches " + named);
      }
      return new InputFiles(storage, root, absolute(root, found), List.of());
    } catch (IllegalArgumentException e) {
      throw new IOException(Rejection.quote(name) + " is no valid path or glob", e);
    }
  }

  private static List<String> matching(Storage storage, String root, String glob)
      throws IOException {
    // As in a shell, "**/" also matches no folder at all.
    PathMatcher matcher =
        FileSystems.getDefault().getPathMatcher("glob:" + glob.replace("**/", "{**/,}"));
    if (storage.status(root).filter(Storage.Status::folder).isEmpty()) {
      return List.of();
    }
    int depth = glob.contains("**") ? Integer.MAX_VALUE : Path.of(glob).getNameCount();
    return storage.files(root, depth).stream()
        .filter(file -> matcher.matches(Path.of(file)) && !isHidden(file))
        .toList();
  }

  private static InputFiles inFolder(Storage storage, String name, Predicate<String> isPartitioned)
      throws IOException {
    String folder = storage.resolve(name);
    String root = asRoot(folder);
    List<String> found = new ArrayList<>(matching(storage, root, "*"));
    List<String> leftOut = new ArrayList<>();
    for (String subfolder : new TreeSet<>(storage.subfolders(root))) {
      if (isHidden(subfolder)) {
        continue;
      }
      List<String> inside =
          PARTITION.matcher(subfolder).matches()
              ? matching(storage, root + subfolder + "/", "**")
              : List.of();
      if (inside.stream().anyMatch(isPartitioned)) {
        inside.forEach(file -> found.add(subfolder + "/" + file));
      } else {
        leftOut.add(DescriptionBuilder.name(subfolder));
      }
    }
    String advice = "to read subfolders too, set input.file: '" + name.replaceFirst("/*$", "/**'");
    if (found.isEmpty()) {
      throw new IOException(
          "the folder " + folder + " holds no files" + (leftOut.isEmpty() ? "" : "; " + advice));
    }
    String warning =
        "the subfolders of %s are left out: %s; %s"
            .formatted(name, DescriptionBuilder.abbreviate(leftOut), advice);
    return new InputFiles(
        storage,
        root,
        absolute(root, found),
        leftOut.isEmpty() ? List.of() : List.of(new Warning("subfolders", warning)));
  }

  private static String asRoot(String folder) {
    return folder.endsWith("/") ? folder : folder + "/";
  }

  private static List<String> absolute(String root, List<String> files) {
    return files.stream().map(file -> root + file).sorted().toList();
  }

  /** Spark and Hadoop hide their markers, such as _SUCCESS, behind an underscore. */
  private static boolean isHidden(String relative) {
    return Arrays.stream(relative.split("/", -1))
        .anyMatch(part -> part.startsWith(".") || part.startsWith("_"));
  }

  /** Returns a file's path below the root. A file of a restored job may be somewhere else. */
  public String relative(String path) {
    return path.substring(path.startsWith(root) ? root.length() : path.lastIndexOf('/') + 1);
  }

  /** Returns what the folders between the root and a file say, as Hive and Spark name them. */
  Map<String, String> folderValues(String path) {
    Map<String, String> values = new LinkedHashMap<>();
    String[] parts = relative(path).split("/", -1);
    for (int i = 0; i < parts.length - 1; i++) {
      Matcher partition = PARTITION.matcher(parts[i]);
      if (partition.matches()) {
        String value = partition.group(2);
        values.put(
            unescape(partition.group(1)), value.equals(NULL_PARTITION) ? "" : unescape(value));
      }
    }
    return values;
  }

  private static String unescape(String name) {
    try {
      return URLDecoder.decode(name.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException notEscaped) {
      return name;
    }
  }
}
