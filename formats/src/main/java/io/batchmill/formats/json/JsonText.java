package io.batchmill.formats.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.io.JsonEOFException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.node.TextNode;
import io.batchmill.formats.parser.ListLimit;
import io.batchmill.input.Rejection;
import java.io.IOException;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;

/** Parses single JSON values and lists, and words Jackson's errors as reasons for users. */
public final class JsonText {
  private static final int MAX_DEPTH = 100;

  /** Python's json module writes NaN and Infinity bare. */
  static final JsonFactory FACTORY =
      new JsonFactoryBuilder()
          .disable(JsonFactory.Feature.CHARSET_DETECTION)
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .streamReadConstraints(StreamReadConstraints.builder().maxNestingDepth(MAX_DEPTH).build())
          .build();

  /** pandas saves a list of strings in a cell with single quotes. */
  private static final JsonFactory LENIENT_FACTORY =
      FACTORY.rebuild().enable(JsonReadFeature.ALLOW_SINGLE_QUOTES).build();

  private JsonText() {}

  /** Returns the elements of a JSON list that is inside a table's cell or a JSON string. */
  public static List<String> elements(String field, String list) throws Rejection {
    try (JsonParser parser = LENIENT_FACTORY.createParser(list)) {
      return elements(field, parser);
    } catch (IOException e) {
      throw invalid("'" + field + "'", e);
    }
  }

  static List<String> elements(String field, byte[] bytes, int start, int end) throws Rejection {
    try (JsonParser parser = FACTORY.createParser(bytes, start, end - start)) {
      return elements(field, parser);
    } catch (IOException e) {
      throw invalid("'" + field + "'", e);
    }
  }

  private static List<String> elements(String field, JsonParser parser)
      throws IOException, Rejection {
    List<String> elements = new ArrayList<>();
    String name = "'" + field + "'";
    parser.nextToken();
    for (JsonToken kind = parser.nextToken();
        kind != JsonToken.END_ARRAY;
        kind = parser.nextToken()) {
      if (kind == JsonToken.VALUE_NULL || kind.isStructStart()) {
        throw new Rejection(
            "element %d of '%s' is %s"
                .formatted(elements.size() + 1, field, kind.isStructStart() ? "nested" : "null"));
      }
      elements.add(scalar(parser));
      ListLimit.check(name, elements.size());
    }
    if (parser.nextToken() != null) {
      throw new Rejection("'" + field + "' has more text after its list");
    }
    return elements;
  }

  /** Returns the parser's current value in its own spelling. */
  static String scalar(JsonParser parser) throws IOException, Rejection {
    String text = parser.getText();
    if (parser.currentToken() == JsonToken.VALUE_STRING) {
      // An escape can spell half a character, which UTF-8 would later turn into '?'.
      for (int i = 0; i < text.length(); i++) {
        if (Character.isSurrogate(text.charAt(i))
            && !Character.isSupplementaryCodePoint(text.codePointAt(i++))) {
          throw new Rejection("a string holds a lone surrogate, which is not valid in UTF-8");
        }
      }
    }
    return text;
  }

  /** Returns a scalar as standard JSON, which has no NaN or Infinity except as strings. */
  public static String literal(JsonToken kind, String text) {
    boolean quoted =
        kind == JsonToken.VALUE_STRING
            || (kind.isNumeric() && !Character.isDigit(text.charAt(text.length() - 1)));
    return quoted ? TextNode.valueOf(text).toString() : text;
  }

  /** Returns an object or array without white space. Its numbers keep their spelling. */
  static String compact(byte[] bytes, int start, int end) throws Rejection {
    StringWriter text = new StringWriter();
    try (JsonParser parser = FACTORY.createParser(bytes, start, end - start);
        JsonGenerator out = FACTORY.createGenerator(text)) {
      for (JsonToken kind = parser.nextToken(); kind != null; kind = parser.nextToken()) {
        if (kind.isScalarValue()) {
          out.writeRawValue(literal(kind, scalar(parser)));
        } else {
          out.copyCurrentEvent(parser);
        }
      }
    } catch (IOException e) {
      throw invalid("the record", e);
    }
    return text.toString();
  }

  public static Rejection invalid(String what, IOException e) {
    if (!(e instanceof JsonProcessingException problem)) {
      return new Rejection(what + " is not valid JSON");
    }
    // Jackson goes on to name its own settings, which users cannot change.
    String cause = problem.getOriginalMessage().split(": |, from | \\(start marker| \\(for ", 2)[0];
    if (e instanceof StreamConstraintsException) {
      return new Rejection(what + " is over a JSON limit: " + cause + ")");
    } else if (e instanceof JsonEOFException || cause.startsWith("Unexpected end-of-input")) {
      return new Rejection(
          what
              + " is not valid JSON: it ends early; a file holds one object per line, or one array");
    }
    return new Rejection(what + " is not valid JSON: " + cause);
  }
}
