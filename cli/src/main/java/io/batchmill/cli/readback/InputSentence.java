package io.batchmill.cli.readback;

import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import io.batchmill.text.TextSettings;
import io.batchmill.text.Tokenizer;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The sentence of one input record of a text feed.
 *
 * @param tokens its words or, if {@code isIds}, its ids in decimal
 * @param tokenizerIds what the feed's tokenizer makes of it; null if none applies
 */
public record InputSentence(List<String> tokens, boolean isIds, long @Nullable [] tokenizerIds) {
  private static final Pattern WORD = Pattern.compile("\\P{IsWhite_Space}+");

  /** Reads the first of the feed's fields that the record has. */
  public static InputSentence of(TextSettings text, Fields fields) throws Rejection {
    Tokenizer tokenizer = text.tokenizer();
    for (String field : text.fields()) {
      String line = field.equals("text") ? fields.text(field) : null;
      List<String> tokens = field.equals("text") ? null : fields.list(field);
      if (line != null) {
        List<String> words = WORD.matcher(line).results().map(MatchResult::group).toList();
        return new InputSentence(words, false, tokenizer == null ? null : tokenizer.encode(line));
      } else if (tokens != null) {
        return new InputSentence(tokens, field.equals("input_ids"), null);
      }
    }
    return new InputSentence(List.of(), false, null);
  }

  /** The number of ids that it has in a batch. */
  public int length() {
    return tokenizerIds == null ? tokens.size() : tokenizerIds.length;
  }
}
