package io.batchmill.cli.audit.output;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.util.Base64;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A change of a node's features that a feed with {@code feature-delivery: mirror} has published.
 *
 * @param until the time of its node's next change if that came first, and else the largest long
 * @param features their {@link FeatureDigest}, or null for a delete
 */
public record FeatureChange(
    String type,
    long node,
    long tick,
    long time,
    long until,
    long version,
    @Nullable Long features) {
  public static final String WHERE = "mirrored features";

  static FeatureChange parse(JsonNode json) {
    if (!json.path("type").isTextual()
        || !Stream.of("node", "tick", "time", "version")
            .allMatch(key -> json.path(key).isIntegralNumber())
        || !(json.path("features").isNull() || json.path("features").isTextual())) {
      throw new Fault(WHERE, "a change lacks one of its fields");
    }
    return new FeatureChange(
        json.path("type").asText(),
        json.path("node").asLong(),
        json.path("tick").asLong(),
        json.path("time").asLong(),
        json.path("until").asLong(Long.MAX_VALUE),
        json.path("version").asLong(),
        json.path("features").isNull() ? null : digest(json.path("features").asText()));
  }

  private static long digest(String base64) {
    try {
      FloatBuffer floats =
          ByteBuffer.wrap(Base64.getDecoder().decode(base64))
              .order(ByteOrder.LITTLE_ENDIAN)
              .asFloatBuffer();
      float[] values = new float[floats.remaining()];
      floats.get(values);
      return FeatureDigest.of(values);
    } catch (IllegalArgumentException e) {
      throw new Fault(WHERE, "a change has features that are not in Base64");
    }
  }
}
