package io.batchmill.cli.serve;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.batchmill.input.Numbers;
import io.batchmill.input.Rejection;
import io.batchmill.serving.SampleRequest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the JSON of a request for a sample. */
final class RequestParser {
  static final int MAX_TARGETS = 10_000;
  private static final List<String> KEYS =
      List.of("nodes", "pairs", "node-type", "relation", "as-of", "seed");

  /** Numbers keep their digits, since they may be keys or times. */
  private static final ObjectMapper JSON =
      JsonMapper.builder()
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .enable(
              DeserializationFeature.FAIL_ON_TRAILING_TOKENS,
              DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();

  private RequestParser() {}

  static SampleRequest parse(byte[] body) throws Rejection, IOException {
    JsonNode request;
    try {
      request = JSON.readTree(body);
    } catch (JsonProcessingException e) {
      throw new Rejection("the request is no JSON: " + e.getOriginalMessage());
    }
    for (Map.Entry<String, JsonNode> entry : request.properties()) {
      if (!KEYS.contains(entry.getKey())) {
        throw new Rejection(
            "unknown key "
                + Rejection.quote(entry.getKey())
                + "; there are "
                + String.join(", ", KEYS));
      }
    }
    boolean hasPairs = request.hasNonNull("pairs");
    JsonNode targets = request.path(hasPairs ? "pairs" : "nodes");
    if ((hasPairs && request.hasNonNull("nodes"))
        || !targets.isArray()
        || targets.isEmpty()
        || targets.size() > MAX_TARGETS) {
      throw new Rejection(
          "give either 'nodes' or 'pairs', a list of 1 to "
              + MAX_TARGETS
              + ", as in {\"nodes\": [15]} or {\"pairs\": [[15, 7]]}");
    }
    List<String> sources = new ArrayList<>();
    List<String> destinations = new ArrayList<>();
    for (JsonNode target : targets) {
      if (hasPairs && !(target.isArray() && target.size() == 2)) {
        throw new Rejection("each pair must be a list of two nodes");
      }
      sources.add(text("a node", hasPairs ? target.get(0) : target));
      if (hasPairs) {
        destinations.add(text("a node", target.get(1)));
      }
    }
    String seed = optional(request, "seed");
    return new SampleRequest(
        sources,
        destinations,
        optional(request, "node-type"),
        optional(request, "relation"),
        optional(request, "as-of"),
        seed == null ? 0 : Numbers.integer("seed", seed));
  }

  private static @Nullable String optional(JsonNode request, String key) throws Rejection {
    return request.hasNonNull(key) ? text("'" + key + "'", request.get(key)) : null;
  }

  private static String text(String what, JsonNode value) throws Rejection {
    if (!value.isTextual() && !value.isNumber()) {
      throw new Rejection(what + " must be a number or a string");
    }
    return value.asText();
  }
}
