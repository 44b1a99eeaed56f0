package io.batchmill.text;

import io.batchmill.dictionary.IdSpace;
import io.batchmill.input.Rejection;
import io.batchmill.options.OptionReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the keys that say how a text feed's tokens get their ids.
 *
 * @param file null without a tokenizer
 */
record VocabularyOptions(
    @Nullable TokenizerFile file,
    ModelFolder model,
    IdSpace vocabulary,
    int padId,
    int unknownId,
    TextSettings.@Nullable EndToken endToken) {
  private static final Logger log = LoggerFactory.getLogger(VocabularyOptions.class);
  private static final int DEFAULT_SIZE = 10_000_000;
  private static final int MAX_SIZE = 100_000_000;
  private static final String END_TOKEN = "end-token";

  static VocabularyOptions read(OptionReader feed, Path folder) {
    feed.describe(END_TOKEN, "A token, or `none`", "The model's, or `none`");
    int padId = TextOptions.readId(feed, "pad-id", 0);
    if (!feed.has("tokenizer") || feed.isKeyword("tokenizer", "whitespace")) {
      return whitespaceVocabulary(feed, folder, padId);
    }
    for (String key : List.of("vocabulary", "first-id")) {
      if (feed.has(key)) {
        throw feed.error(key, "goes with tokenizer: whitespace; a tokenizer.json has its own ids");
      }
    }
    return OptionFiles.load(
        feed,
        "tokenizer",
        folder,
        "tokenizer.json",
        path -> ofTokenizer(feed, path, folder.resolve(feed.requiredText("tokenizer")), padId));
  }

  /** What the key gives is either the file or its folder. */
  private static VocabularyOptions ofTokenizer(OptionReader feed, Path path, Path given, int padId)
      throws IOException {
    boolean isFolder = Files.isDirectory(given);
    TokenizerFile file = TokenizerFile.read(path, isFolder && ModelFolder.isGpt2Tokenizer(given));
    ModelFolder model = isFolder ? ModelFolder.read(given, file.vocabulary()) : ModelFolder.NONE;
    String modelsEnd = model.specialTokens().get("eos_token");
    // A model without a pad token pads with its end token, which the mask keeps apart.
    String modelsPad = model.specialTokens().getOrDefault("pad_token", modelsEnd);
    return new VocabularyOptions(
        file,
        model,
        new IdSpace("token", IdSpace.Audience.READERS, 0, Set.of(), 0, file.vocabulary()),
        feed.has("pad-id") ? padId : file.vocabulary().getOrDefault(modelsPad, padId),
        TextOptions.readId(feed, "unknown-id", file.unknownId().orElse(1)),
        endToken(feed, modelsEnd, file));
  }

  @Nullable Tokenizer tokenizer() {
    return file == null ? null : file.tokenizer();
  }

  /** The unknown token is left out, because it stands for a part of the text. */
  Set<Long> specialIds() {
    Set<Long> ids = new HashSet<>();
    if (file != null) {
      ids.addAll(file.specialIds());
      file.unknownId().ifPresent(id -> ids.remove((long) id));
      if (endToken != null) {
        ids.add((long) endToken.id());
      }
    }
    return ids;
  }

  private static TextSettings.@Nullable EndToken endToken(
      OptionReader feed, @Nullable String modelsEnd, TokenizerFile file) {
    String token = feed.text(END_TOKEN).orElse(modelsEnd);
    if (token == null || feed.isKeyword(END_TOKEN, "none")) {
      return null;
    }
    Integer id = file.vocabulary().get(token);
    if (id == null) {
      throw feed.error(
          END_TOKEN,
          "%s%s is not one of the tokenizer's tokens; give a token's text, such as '</s>', or none"
              .formatted(feed.has(END_TOKEN) ? "" : "the model's ", Rejection.quote(token)));
    }
    return new TextSettings.EndToken(token, id);
  }

  private static TextSettings.@Nullable EndToken endWord(OptionReader feed) {
    if (!feed.has(END_TOKEN) || feed.isKeyword(END_TOKEN, "none")) {
      return null;
    }
    String word = feed.requiredText(END_TOKEN);
    if (!word.matches("\\P{IsWhite_Space}{1,200}")) {
      throw feed.error(END_TOKEN, "must be one word of at most 200 characters, or none");
    }
    return new TextSettings.EndToken(word, -1);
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
            ? OptionFiles.load(vocabulary, "file", folder, "dictionary.jsonl", VocabularyFile::read)
            : Map.of();
    if (saved.size() > maxSize) {
      throw vocabulary.error(
          "max-size", "is less than the " + saved.size() + " tokens of the file");
    }
    TextSettings.EndToken end = endWord(feed);
    if (end != null && frozen && !saved.containsKey(end.text())) {
      throw feed.error(END_TOKEN, Rejection.quote(end.text()) + " is not in the frozen vocabulary");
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
    return new VocabularyOptions(null, ModelFolder.NONE, space, padId, unknownId, end);
  }
}
