package io.batchmill.text;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.batchmill.input.Rejection;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * The tokenizer and the vocabulary that a Hugging Face {@code tokenizer.json} defines.
 *
 * @param vocabulary its tokens, the added ones too, by ascending id
 * @param addedTokens the tokens that are matched in the text before the rest is split
 * @param specialIds those of the added tokens that are no text, and those put around every text
 */
record TokenizerFile(
    Tokenizer tokenizer,
    Map<String, Integer> vocabulary,
    OptionalInt unknownId,
    List<String> addedTokens,
    Set<Long> specialIds) {
  /** The scores of a Unigram model must reach the library with all their digits. */
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

  /**
   * Reads a file.
   *
   * @param asGpt2 whether Transformers would load it as a {@code GPT2Tokenizer}
   */
  static TokenizerFile read(Path file, boolean asGpt2) throws IOException {
    JsonNode root = JSON.readTree(Files.readAllBytes(file));
    if (asGpt2) {
      dropDigitSplitting(root);
    }
    // Labels go by offsets, which must therefore include a token's spaces. No id depends on this.
    root.path("post_processor")
        .findParents("trim_offsets")
        .forEach(step -> ((ObjectNode) step).put("trim_offsets", false));
    JsonNode model = root.path("model");
    if (!model.path("vocab").isContainerNode()) {
      throw new IOException("it is not a tokenizer.json, since it has no model.vocab");
    } else if (model.path("dropout").asDouble() > 0) {
      throw new IOException("its model.dropout would give other ids on every run; set it to null");
    }
    Map<String, Integer> vocabulary = vocabulary(root);
    Integer unknown =
        model.path("unk_id").isInt()
            ? Integer.valueOf(model.path("unk_id").intValue())
            : vocabulary.get(model.path("unk_token").textValue());
    TokenizerLibrary.load();
    try {
      Tokenizer library = new HuggingFaceTokenizer(JSON.writeValueAsBytes(root));
      Tokenizer tokenizer =
          WordCachingTokenizer.suits(root) ? new WordCachingTokenizer(library) : library;
      List<String> added = new ArrayList<>();
      Set<Long> special = new HashSet<>();
      Arrays.stream(tokenizer.encode("")).forEach(special::add);
      for (JsonNode token : root.path("added_tokens")) {
        added.add(token.path("content").asText());
        if (token.path("special").asBoolean()) {
          special.add(token.path("id").asLong());
        }
      }
      return new TokenizerFile(
          tokenizer,
          vocabulary,
          unknown == null ? OptionalInt.empty() : OptionalInt.of(unknown),
          added,
          special);
    } catch (RuntimeException | Rejection e) {
      throw new IOException("the tokenizers library refuses it: " + e.getMessage(), e);
    }
  }

  /**
   * Since version 5, that class ignores this step of SmolLM's and StarCoder's files. A model must
   * be trained on the ids that it will be asked with.
   */
  private static void dropDigitSplitting(JsonNode root) {
    if (root.at("/pre_tokenizer/pretokenizers") instanceof ArrayNode steps
        && steps.findValuesAsText("type").equals(List.of("Digits", "ByteLevel"))) {
      steps.remove(0);
    }
  }

  private static Map<String, Integer> vocabulary(JsonNode root) {
    SortedMap<Integer, String> tokens = new TreeMap<>();
    JsonNode vocab = root.path("model").path("vocab");
    // A Unigram model lists [token, score] pairs; the others map tokens to ids.
    for (int id = 0; vocab.isArray() && id < vocab.size(); id++) {
      tokens.put(id, vocab.path(id).path(0).asText());
    }
    vocab.properties().forEach(entry -> tokens.put(entry.getValue().asInt(), entry.getKey()));
    for (JsonNode added : root.path("added_tokens")) {
      tokens.put(added.path("id").asInt(), added.path("content").asText());
    }
    Map<String, Integer> ids = new LinkedHashMap<>();
    tokens.forEach((id, token) -> ids.put(token, id));
    return ids;
  }
}
