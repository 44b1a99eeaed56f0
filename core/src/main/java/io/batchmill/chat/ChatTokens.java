package io.batchmill.chat;

import java.io.Serializable;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What a template needs to know of its model's tokens.
 *
 * @param special by their roles, such as {@code bos_token}, which are variables of the template
 * @param stops those at which the model stops generating
 * @param added those that the tokenizer finds in a text before it splits the rest
 */
public record ChatTokens(Map<String, String> special, Set<String> stops, List<String> added)
    implements Serializable {
  /** The first added token in a text, other than white space. */
  Optional<String> firstIn(String text) {
    return added.stream()
        .filter(token -> !token.isBlank() && text.contains(token))
        .min(
            Comparator.<String>comparingInt(text::indexOf)
                .thenComparingInt(token -> -token.length()));
  }

  Optional<String> lastIn(String text) {
    return added.stream()
        .filter(token -> !token.isBlank() && text.contains(token))
        .max(
            Comparator.<String>comparingInt(token -> text.lastIndexOf(token) + token.length())
                .thenComparingInt(String::length));
  }

  /** Moves a place in a text out of the added token that it lies within. */
  int borderAtOrBefore(String text, int place) {
    for (String token : added) {
      int start = text.lastIndexOf(token, place - 1);
      if (start >= 0 && start + token.length() > place && !token.isBlank()) {
        return start;
      }
    }
    return place;
  }
}
