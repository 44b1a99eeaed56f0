package io.batchmill.text;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the files beside a model's {@code tokenizer.json} say about its tokens.
 *
 * @param specialTokens by their roles, such as {@code eos_token}
 * @param stopTokens the tokens at which the model stops generating
 * @param chatTemplates by name; a model with only one calls it {@code default}
 */
record ModelFolder(
    Map<String, String> specialTokens, Set<String> stopTokens, Map<String, String> chatTemplates) {
  static final ModelFolder NONE = new ModelFolder(Map.of(), Set.of(), Map.of());

  private static final ObjectMapper JSON = new ObjectMapper();

  static ModelFolder read(Path folder, Map<String, Integer> vocabulary) throws IOException {
    JsonNode tokenizerConfig = json(folder, "tokenizer_config.json");
    JsonNode config = json(folder, "config.json");
    Map<Integer, String> byId = new HashMap<>();
    vocabulary.forEach((token, id) -> byId.put(id, token));

    // Later sources win. Old models name their special tokens in config.json alone.
    Map<String, String> special = new TreeMap<>();
    for (String role : List.of("bos_token", "eos_token", "pad_token")) {
      tokens(config.path(role + "_id"), byId).stream()
          .findFirst()
          .ifPresent(token -> special.put(role, token));
    }
    putSpecialTokens(json(folder, "special_tokens_map.json"), special);
    putSpecialTokens(tokenizerConfig, special);
    putSpecialTokens(tokenizerConfig.path("extra_special_tokens"), special);

    Set<String> stops = new TreeSet<>(tokens(config.path("eos_token_id"), byId));
    stops.addAll(tokens(json(folder, "generation_config.json").path("eos_token_id"), byId));
    return new ModelFolder(special, stops, chatTemplates(folder, tokenizerConfig));
  }

  /**
   * Transformers goes by the folder's class for these kinds of model, and overrides it for others.
   */
  static boolean isGpt2Tokenizer(Path folder) throws IOException {
    return json(folder, "tokenizer_config.json")
            .path("tokenizer_class")
            .asText()
            .startsWith("GPT2Tokenizer")
        && Set.of("", "gpt2", "llama", "starcoder2")
            .contains(json(folder, "config.json").path("model_type").asText());
  }

  private static void putSpecialTokens(JsonNode file, Map<String, String> special) {
    for (Map.Entry<String, JsonNode> entry : file.properties()) {
      JsonNode value = entry.getValue();
      JsonNode token = value.isObject() ? value.path("content") : value;
      if (entry.getKey().endsWith("_token") && token.isTextual()) {
        special.put(entry.getKey(), token.textValue());
      }
    }
  }

  /** Looks up an id or a list of ids. Some models write -1 for a token that they lack. */
  private static List<String> tokens(JsonNode ids, Map<Integer, String> byId) {
    return (ids.isArray() ? ids.valueStream() : Stream.of(ids))
        .filter(JsonNode::isInt)
        .map(id -> byId.get(id.intValue()))
        .filter(Objects::nonNull)
        .toList();
  }

  private static Map<String, String> chatTemplates(Path folder, JsonNode tokenizerConfig)
      throws IOException {
    Map<String, String> templates = new TreeMap<>();
    for (JsonNode file : List.of(json(folder, "chat_template.json"), tokenizerConfig)) {
      JsonNode given = file.path("chat_template");
      if (given.isTextual()) {
        templates.put("default", given.textValue());
      }
      given.forEach(
          each -> templates.put(each.path("name").asText(), each.path("template").asText()));
    }
    Map<String, String> files =
        Map.of(
            "default", "chat_template.jinja",
            "tool_use", "additional_chat_templates/tool_use.jinja");
    for (Map.Entry<String, String> file : files.entrySet()) {
      String text = text(folder, file.getValue());
      if (text != null) {
        templates.put(file.getKey(), text);
      }
    }
    return templates;
  }

  private static JsonNode json(Path folder, String name) throws IOException {
    String text = text(folder, name);
    if (text != null && text.isBlank()) {
      throw new IOException("its " + name + " is empty");
    }
    try {
      return text == null ? MissingNode.getInstance() : JSON.readTree(text);
    } catch (JsonProcessingException e) {
      throw new IOException("its " + name + " is not JSON: " + e.getOriginalMessage(), e);
    }
  }

  private static @Nullable String text(Path folder, String name) throws IOException {
    Path file = folder.resolve(name);
    return Files.isRegularFile(file) ? OptionFiles.text(file) : null;
  }
}
