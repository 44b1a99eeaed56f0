package io.batchmill.text;

import com.fasterxml.jackson.core.JsonProcessingException;
import io.batchmill.dictionary.IdSpace;
import io.batchmill.input.Rejection;
import io.batchmill.options.OptionReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads the keys that say how a text feed's tokens get their ids. */
record VocabularyOptions(
    @Nullable Tokenizer tokenizer, IdSpace vocabulary, int padId, int unknownId) {
  private static final Logger log = LoggerFactory.getLogger(VocabularyOptions.class);
  private static final int DEFAULT_SIZE = 10_000_000;
  private static final int MAX_SIZE = 100_000_000;
  private static final long MAX_FILE_BYTES = 128 << 20;

  private interface FileReader<T> {
    T read(Path file) throws IOException;
  }

  static VocabularyOptions read(OptionReader feed, Path folder) {
    int padId = TextOptions.readId(feed, "pad-id", 0);
    if (!feed.has("tokenizer") || feed.isKeyword("tokenizer", "whitespace")) {
      return whitespaceVocabulary(feed, folder, padId);
    }
    for (String key : List.of("vocabulary", "first-id")) {
      if (feed.has(key)) {
        throw feed.error(key, "goes with tokenizer: whitespace; a tokenizer.json has its own ids");
      }
    }
    TokenizerFile file = load(feed, "tokenizer", folder, "tokenizer.json", TokenizerFile::read);
    return new VocabularyOptions(
        file.tokenizer(),
        new IdSpace("token", IdSpace.Audience.READERS, 0, Set.of(), 0, file.vocabulary()),
        padId,
        TextOptions.readId(feed, "unknown-id", file.unknownId().orElse(1)));
  }

  private static VocabularyOptions whitespaceVocabulary(OptionReader feed, Path folder, int padId) {
    OptionReader vocabulary = feed.mapping("vocabulary");
    int maxSize = vocabulary.integer("max-size", DEFAULT_SIZE, 0, MAX_SIZE);
    boolean frozen = vocabulary.flag("frozen", false);
    if (frozen && !vocabulary.has("file")) {
      throw vocabulary.missing("file", "is required with frozen, or every token would be unknown");
    }
    Map<String, Integer> saved =
        vocabulary.has("file")
            ? load(vocabulary, "file", folder, "dictionary.jsonl", VocabularyFile::read)
            : Map.of();
    if (saved.size() > maxSize) {
      throw vocabulary.error(
          "max-size", "is less than the " + saved.size() + " tokens of the file");
    }
    int unknownId = TextOptions.readId(feed, "unknown-id", 1);
    if (!feed.has("unknown-id") && saved.containsValue(unknownId)) {
      log.warn(
          "vocabulary.file gives a token the id {}, which unknown tokens get too; set unknown-id",
          unknownId);
    }
    IdSpace space =
        new IdSpace(
            "token",
            IdSpace.Audience.READERS,
            feed.integer("first-id", 0, 0, Integer.MAX_VALUE / 2),
            Set.copyOf(List.of(padId, unknownId)),
            frozen ? 0 : maxSize,
            saved);
    return new VocabularyOptions(null, space, padId, unknownId);
  }

  /**
   * Reads the file that a key names, or the file of the default name in the folder that it names.
   */
  private static <T> T load(
      OptionReader options, String key, Path folder, String defaultName, FileReader<T> reader) {
    String given = options.requiredText(key);
    try {
      Path path = folder.resolve(given);
      Path file = Files.isDirectory(path) ? path.resolve(defaultName) : path;
      if (!Files.isRegularFile(file)) {
        throw options.error(key, "must be the path of a " + defaultName + "; there is no " + file);
      } else if (Files.size(file) > MAX_FILE_BYTES) {
        throw new IOException("it is larger than " + (MAX_FILE_BYTES >> 20) + " MiB");
      }
      return reader.read(file);
    } catch (JsonProcessingException e) {
      String line = e.getLocation() == null ? "" : " at line " + e.getLocation().getLineNr();
      throw options.error(
          key, Rejection.quote(given) + " is not JSON" + line + ": " + e.getOriginalMessage());
    } catch (IOException | InvalidPathException e) {
      throw options.error(key, "cannot use " + Rejection.quote(given) + ": " + e.getMessage());
    }
  }
}
