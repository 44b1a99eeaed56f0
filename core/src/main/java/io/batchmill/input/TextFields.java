package io.batchmill.input;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A record whose fields are all plain text. */
public record TextFields(Map<String, String> values) implements Fields {
  @Override
  public @Nullable String text(String field) {
    return values.get(field);
  }
}
