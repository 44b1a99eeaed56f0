package io.batchmill.jinja;

import com.hubspot.jinjava.el.ext.ExtendedScanner;
import java.util.HexFormat;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Corrects Jinjava's scanner where it follows Java's expression language and not Jinja. */
final class ExpressionScanner extends ExtendedScanner {
  private static final Set<String> KEYWORDS =
      Set.of("and", "or", "not", "if", "else", "in", "true", "false", "True", "False");
  private static final String ESCAPES = "\\'\"abfnrtv";
  private static final String ESCAPED = "\\'\"\007\b\f\n\r\t\013";

  ExpressionScanner(String input) {
    super(input);
  }

  /** Words such as {@code empty} and {@code div} are plain names in Jinja. */
  @Override
  protected @Nullable Token keyword(String word) {
    return KEYWORDS.contains(word) ? super.keyword(word) : null;
  }

  @Override
  protected Token nextEval() throws ScanException {
    // Jinjava would take the plus in "i+1" for a sign.
    return getInput().charAt(getPosition()) == '+' ? fixed(Symbol.PLUS) : super.nextEval();
  }

  /** Reads a string with Python's escapes. */
  @Override
  protected Token nextString() throws ScanException {
    String input = getInput();
    char quote = input.charAt(getPosition());
    StringBuilder text = new StringBuilder();
    for (int i = getPosition() + 1; i + 1 < input.length(); i++) {
      if (input.charAt(i) == quote) {
        return token(Symbol.STRING, text.toString(), i + 1 - getPosition());
      } else if (input.charAt(i) == '\\') {
        i = unescape(input, i + 1, text);
      } else {
        text.append(input.charAt(i));
      }
    }
    throw new ScanException(getPosition(), "an open string", String.valueOf(quote));
  }

  /** Returns the index of the escape's last character. */
  private static int unescape(String input, int at, StringBuilder text) {
    char letter = input.charAt(at);
    int digits = letter == 'x' ? 2 : letter == 'u' ? 4 : letter == 'U' ? 8 : 0;
    if (digits > 0) {
      try {
        text.appendCodePoint(HexFormat.fromHexDigits(input, at + 1, at + 1 + digits));
      } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
        throw new TemplateException("the escape \\" + letter + " lacks its digits");
      }
    } else if (ESCAPES.indexOf(letter) >= 0) {
      text.append(ESCAPED.charAt(ESCAPES.indexOf(letter)));
    } else if (letter == 'N' || (letter >= '0' && letter <= '7') || letter > 127) {
      throw new TemplateException("the escape \\" + letter + " is not supported");
    } else if (letter != '\n') {
      text.append('\\').append(letter);
    }
    return at + digits;
  }
}
