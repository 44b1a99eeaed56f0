package io.batchmill.jinja;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Turns JSON into the values that a template takes. */
public final class TemplateValues {
  public static final Object NONE = Values.NONE;

  private TemplateValues() {}

  /** Converts a document, and applies a change to each of its strings and keys. */
  public static Object of(JsonNode json, UnaryOperator<String> change) {
    if (json.isObject()) {
      Map<String, Object> map = new LinkedHashMap<>();
      json.properties()
          .forEach(entry -> map.put(change.apply(entry.getKey()), of(entry.getValue(), change)));
      return map;
    } else if (json.isArray()) {
      return json.valueStream().map(element -> of(element, change)).toList();
    } else if (json.isIntegralNumber()) {
      return json.canConvertToLong() ? (Object) json.longValue() : json.bigIntegerValue();
    } else if (json.isNumber()) {
      return json.doubleValue();
    } else if (json.isBoolean()) {
      return json.booleanValue();
    }
    return json.isTextual() ? change.apply(json.textValue()) : Values.NONE;
  }
}
