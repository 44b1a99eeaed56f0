package io.batchmill.formats.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.NumberInput;
import io.batchmill.formats.parser.ListLimit;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Reads JSON arrays of ordinary numbers without making a string of each. For any other array it
 * returns null, and the caller reads that as text, which also finds the reason to reject it.
 */
final class JsonNumbers {
  private static final int FIRST_CAPACITY = 64;
  private static final int MAX_LENGTH = 40;
  private static final int MAX_EXPONENT_LENGTH = 4;

  private JsonNumbers() {}

  static long @Nullable [] integers(ByteBuffer array) {
    long[] values = new long[FIRST_CAPACITY];
    int size = 0;
    try (JsonParser parser = open(array)) {
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        if (!isLong(parser) || size == ListLimit.MAX_VALUES) {
          return null;
        }
        values = size < values.length ? values : Arrays.copyOf(values, 2 * size);
        values[size++] = parser.getLongValue();
      }
    } catch (IOException e) {
      return null;
    }
    return Arrays.copyOf(values, size);
  }

  static float @Nullable [] reals(ByteBuffer array) {
    float[] values = new float[FIRST_CAPACITY];
    int size = 0;
    try (JsonParser parser = open(array)) {
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        float value = real(parser);
        if (Float.isInfinite(value) || size == ListLimit.MAX_VALUES) {
          return null;
        }
        values = size < values.length ? values : Arrays.copyOf(values, 2 * size);
        values[size++] = value;
      }
    } catch (IOException e) {
      return null;
    }
    return Arrays.copyOf(values, size);
  }

  /** Returns whether the current value is a long that prints as it is spelt, which "-0" is not. */
  static boolean isLong(JsonParser parser) throws IOException {
    return parser.currentToken() == JsonToken.VALUE_NUMBER_INT
        && parser.getNumberType() != JsonParser.NumberType.BIG_INTEGER
        && (parser.getLongValue() != 0 || parser.getTextLength() == 1);
  }

  /** Returns the current value, or an infinity if it has to be read as text. */
  private static float real(JsonParser parser) throws IOException {
    if (!parser.currentToken().isNumeric() || parser.getTextLength() > MAX_LENGTH) {
      return Float.POSITIVE_INFINITY;
    }
    char[] text = parser.getTextCharacters();
    int start = parser.getTextOffset();
    int end = start + parser.getTextLength();
    if (text[end - 1] > '9') {
      return text[start] == 'N' ? Float.NaN : Float.POSITIVE_INFINITY;
    }
    for (int i = start; i < end - MAX_EXPONENT_LENGTH - 1; i++) {
      if (text[i] == 'e' || text[i] == 'E') {
        return Float.POSITIVE_INFINITY;
      }
    }
    // Going through a double would round twice, and going through an int would lose the sign of -0.
    return NumberInput.parseFloat(text, start, end - start, true);
  }

  private static JsonParser open(ByteBuffer array) throws IOException {
    JsonParser parser =
        JsonText.FACTORY.createParser(
            array.array(), array.arrayOffset() + array.position(), array.remaining());
    parser.nextToken();
    return parser;
  }
}
