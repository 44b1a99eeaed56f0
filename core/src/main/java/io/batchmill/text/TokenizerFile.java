package io.batchmill.text;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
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
  private static final ObjectMapper JSON = new ObjectMapper();

  static TokenizerFile read(Path file) throws IOException {
    byte[] json = Files.readAllBytes(file);
    JsonNode root = JSON.readTree(json);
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
      Tokenizer tokenizer = new HuggingFaceTokenizer(json);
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
