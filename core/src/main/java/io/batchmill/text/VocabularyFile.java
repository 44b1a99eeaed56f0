package io.batchmill.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.batchmill.dictionary.IdSpace;
import io.batchmill.input.Numbers;
import io.batchmill.input.Rejection;
import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;

/** Reads the tokens of a {@code dictionary.jsonl}. */
final class VocabularyFile {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Pattern OTHER_SPACES = Pattern.compile("(?is)label|relation|node:.*");
  private static final String EXAMPLE = "{\"space\":\"token\",\"key\":\"the\",\"id\":2}";

  private final Map<String, Integer> ids = new HashMap<>();
  private final Int2ObjectMap<String> tokens = new Int2ObjectOpenHashMap<>();

  private VocabularyFile() {}

  /**
   * Returns the tokens by ascending id. Entries of other spaces, and repeated ones, are skipped.
   */
  static Map<String, Integer> read(Path file) throws IOException {
    VocabularyFile found = new VocabularyFile();
    try (JsonParser parser = JSON.createParser(file.toFile())) {
      for (JsonToken next = parser.nextToken(); next != null; next = parser.nextToken()) {
        if (next != JsonToken.START_ARRAY && next != JsonToken.END_ARRAY) {
          int line = parser.currentTokenLocation().getLineNr();
          try {
            found.add(JSON.readTree(parser));
          } catch (Rejection e) {
            throw new IOException("line " + line + ": " + e.reason(), e);
          }
        }
      }
    }
    if (found.ids.isEmpty()) {
      throw new IOException("it has no entry of the space 'token', such as " + EXAMPLE);
    }
    Map<String, Integer> ordered = new LinkedHashMap<>();
    found.tokens.keySet().intStream().sorted().forEach(id -> ordered.put(found.tokens.get(id), id));
    return ordered;
  }

  private void add(JsonNode entry) throws Rejection {
    JsonNode key = entry.path("key");
    if (!entry.path("space").isTextual() || !key.isTextual() || !entry.hasNonNull("id")) {
      throw new Rejection(
          "an entry needs a space and a key in quotes, and an id, as in " + EXAMPLE);
    }
    String space = entry.path("space").asText().strip();
    if (OTHER_SPACES.matcher(space).matches()) {
      return;
    } else if (!space.equalsIgnoreCase("token")) {
      throw new Rejection(
          "the space " + Rejection.quote(space) + " is unknown; tokens have 'token'");
    }
    String token = new String(IdSpace.key("key", key.asText()), UTF_8);
    long id = Numbers.integer("id", entry.path("id").asText());
    if (id < 0 || id >= Integer.MAX_VALUE) {
      throw new Rejection("the id " + id + " is not from 0 to " + (Integer.MAX_VALUE - 1));
    }
    Integer otherId = ids.put(token, (int) id);
    String otherToken = tokens.put((int) id, token);
    if (otherId != null && otherId != id) {
      throw new Rejection(Rejection.quote(token) + " has two ids, " + otherId + " and " + id);
    } else if (otherToken != null && !otherToken.equals(token)) {
      throw new Rejection(
          "%s and %s both have the id %d"
              .formatted(Rejection.quote(otherToken), Rejection.quote(token), id));
    }
  }
}
