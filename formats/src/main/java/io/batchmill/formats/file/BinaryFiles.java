package io.batchmill.formats.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.charset.Charset;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Recognizes binary files by their first bytes. Otherwise, some of their fragments between line
 * feeds would be accepted as text.
 */
final class BinaryFiles {
  /** How many of a file's first bytes are examined. */
  static final int HEAD = 8192;

  /** A text file may have a damaged line or padding, but not many separate runs of NUL bytes. */
  private static final int MAX_NUL_RUNS = 8;

  private static final String EXPORT = "; export it as Parquet, JSON lines or CSV";
  private static final String UNPACK = "; unpack it, or pack it as a .gz or .zst file";
  private static final Map<Pattern, String> SIGNATURES =
      Map.of(
          Pattern.compile("PAR1[^\\s!-~]"),
          "Parquet; set input.format: parquet",
          Pattern.compile("Obj\\x01"),
          "Avro; set input.format: avro",
          Pattern.compile("ARROW1\\x00|\\xFF{4}"),
          "Arrow" + EXPORT,
          Pattern.compile("\\x93NUMPY|\\x80[\\x02-\\x05]"),
          "from numpy or pickle" + EXPORT,
          Pattern.compile("PK\\x03\\x04"),
          "a zip file, as .xlsx, .npz and .pt are" + EXPORT,
          Pattern.compile("\\x28\\xB5\\x2F\\xFD"),
          "packed with Zstandard; unpack it, or end its name in .zst",
          Pattern.compile("BZh\\d1AY&SY|\\xFD7zXZ|\\x04\\x22\\x4D\\x18"),
          "packed with bzip2, xz or LZ4" + UNPACK,
          Pattern.compile("\\x1F\\x8B"),
          "packed with gzip; unpack it, or end its name in .gz");

  private BinaryFiles() {}

  /** Returns what the file is and what to do, or null if it may be text in this character set. */
  static @Nullable String problem(byte[] head, Charset charset) {
    String bytes = new String(head, ISO_8859_1);
    for (Map.Entry<Pattern, String> signature : SIGNATURES.entrySet()) {
      if (signature.getKey().matcher(bytes).lookingAt()) {
        return "it is " + signature.getValue();
      }
    }
    if (!charset.equals(UTF_8)) {
      return bytes.startsWith("\u00EF\u00BB\u00BF")
          ? "it has the byte-order mark of UTF-8; remove input.encoding"
          : null;
    } else if (bytes.startsWith("\u00FF\u00FE") || bytes.startsWith("\u00FE\u00FF")) {
      return "it has the byte-order mark of UTF-16; set input.encoding: UTF-16";
    }
    return bytes.indexOf(0) >= 0 && bytes.split("\\x00+", -1).length - 1 > MAX_NUL_RUNS
        ? "it is binary or UTF-16" + EXPORT + ", or set input.encoding"
        : null;
  }
}
