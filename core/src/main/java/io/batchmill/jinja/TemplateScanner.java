package io.batchmill.jinja;

import com.hubspot.jinjava.JinjavaConfig;
import com.hubspot.jinjava.tree.parse.ExpressionToken;
import com.hubspot.jinjava.tree.parse.TagToken;
import com.hubspot.jinjava.tree.parse.TextToken;
import com.hubspot.jinjava.tree.parse.Token;
import com.hubspot.jinjava.tree.parse.TokenScanner;
import com.hubspot.jinjava.tree.parse.UnclosedToken;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Splits a template into text, outputs and tags. It applies {@code trim_blocks} and {@code
 * lstrip_blocks} itself, because Jinjava also strips the spaces before a tag in the middle of a
 * line.
 */
final class TemplateScanner {
  enum Kind {
    TEXT,
    OUTPUT,
    TAG
  }

  /** The content has no delimiters and no signs of whitespace control. */
  record Part(Kind kind, String content, int line) {}

  private TemplateScanner() {}

  static List<Part> scan(String source) {
    String normal = source.replaceAll("\r\n?", "\n").replaceFirst("\n\\z", "");
    List<Part> parts = new ArrayList<>();
    StringBuilder text = new StringBuilder();
    Token before = null;
    int line = 1;
    for (Iterator<Token> tokens = new TokenScanner(normal, new JinjavaConfig());
        tokens.hasNext(); ) {
      Token token = tokens.next();
      String image = token.getImage();
      if (token instanceof TextToken && !(token instanceof UnclosedToken)) {
        text.append(image);
      } else if (token instanceof UnclosedToken
          || !image.matches("(?s)\\{(\\{.*\\}|%.*%|#.*#)\\}")) {
        throw new TemplateException(
            "line " + line + ": " + image.substring(0, 2) + " is not closed");
      } else {
        parts.add(new Part(Kind.TEXT, trim(text.toString(), before, token), line));
        text.setLength(0);
        before = token;
        String content = image.substring(2, image.length() - 2).replaceAll("^[-+]|[-+]\\z", "");
        if (token instanceof TagToken || token instanceof ExpressionToken) {
          parts.add(
              new Part(token instanceof TagToken ? Kind.TAG : Kind.OUTPUT, content.strip(), line));
        }
      }
      line += (int) image.chars().filter(c -> c == '\n').count();
    }
    parts.add(new Part(Kind.TEXT, trim(text.toString(), before, null), line));
    parts.removeIf(part -> part.kind == Kind.TEXT && part.content.isEmpty());
    return parts;
  }

  private static String trim(String between, @Nullable Token before, @Nullable Token after) {
    String text = between;
    boolean startsLine = before == null;
    if (before != null) {
      char sign = before.getImage().charAt(before.getImage().length() - 3);
      if (sign == '-') {
        text = Methods.stripStart(text, Methods::isSpace);
      } else if (sign != '+' && !(before instanceof ExpressionToken) && text.startsWith("\n")) {
        text = text.substring(1);
        startsLine = true;
      }
    }
    char sign = after == null ? '+' : after.getImage().charAt(2);
    if (sign == '-') {
      return Methods.stripEnd(text, Methods::isSpace);
    }
    int lastLine = text.lastIndexOf('\n') + 1;
    boolean isIndent =
        (lastLine > 0 || startsLine) && text.substring(lastLine).chars().allMatch(Methods::isSpace);
    return isIndent && sign != '+' && !(after instanceof ExpressionToken)
        ? text.substring(0, lastLine)
        : text;
  }
}
