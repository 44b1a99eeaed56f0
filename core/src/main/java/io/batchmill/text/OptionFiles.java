package io.batchmill.text;

import com.fasterxml.jackson.core.JsonProcessingException;
import io.batchmill.input.Rejection;
import io.batchmill.options.OptionReader;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;

/** Reads the files that a text feed's keys name, and blames the key for what is wrong with them. */
final class OptionFiles {
  private static final long MAX_FILE_BYTES = 128 << 20;

  interface FileReader<T> {
    T read(Path file) throws IOException;
  }

  private OptionFiles() {}

  /**
   * Reads the file that a key names, or the file of the default name in the folder that it names.
   */
  static <T> T load(
      OptionReader options, String key, Path folder, String defaultName, FileReader<T> reader) {
    String given = options.requiredText(key);
    try {
      Path path = folder.resolve(given);
      Path file = Files.isDirectory(path) ? path.resolve(defaultName) : path;
      if (!Files.isRegularFile(file)) {
        throw options.error(key, "must be the path of a " + defaultName + "; there is no " + file);
      }
      checkSize(file);
      return reader.read(file);
    } catch (JsonProcessingException e) {
      String line = e.getLocation() == null ? "" : " at line " + e.getLocation().getLineNr();
      throw options.error(
          key, Rejection.quote(given) + " is not JSON" + line + ": " + e.getOriginalMessage());
    } catch (IOException | InvalidPathException e) {
      throw options.error(key, "cannot use " + Rejection.quote(given) + ": " + e.getMessage());
    }
  }

  /** Returns a UTF-8 file's text, without the byte order mark that some editors add. */
  static String text(Path file) throws IOException {
    checkSize(file);
    try {
      return Files.readString(file).replaceFirst("^\uFEFF", "");
    } catch (CharacterCodingException e) {
      throw new IOException(file.getFileName() + " is not UTF-8", e);
    }
  }

  private static void checkSize(Path file) throws IOException {
    if (Files.size(file) > MAX_FILE_BYTES) {
      throw new IOException("it is larger than " + (MAX_FILE_BYTES >> 20) + " MiB");
    }
  }
}
