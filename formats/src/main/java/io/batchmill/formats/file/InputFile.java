package io.batchmill.formats.file;

import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.Locale;

/** An input file, with its character set and the version of the rules that it is read by. */
public record InputFile(Path path, Charset charset, ReadingRules rules) {
  private static final String GZIP = ".gz";

  /** Returns the extension in lower case, looking past ".gz", or "" if there is none. */
  public static String extension(Path file) {
    String name = lowerCaseName(file);
    name = name.endsWith(GZIP) ? name.substring(0, name.length() - GZIP.length()) : name;
    return name.contains(".") ? name.substring(name.lastIndexOf('.') + 1) : "";
  }

  boolean isGzipped() {
    return lowerCaseName(path).endsWith(GZIP);
  }

  private static String lowerCaseName(Path file) {
    return String.valueOf(file.getFileName()).toLowerCase(Locale.ROOT);
  }
}
