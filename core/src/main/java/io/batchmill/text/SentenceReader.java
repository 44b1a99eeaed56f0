package io.batchmill.text;

import io.batchmill.feed.Evidence;
import io.batchmill.feed.Feed;
import io.batchmill.feed.FeedSettings;
import io.batchmill.feed.Splits;
import io.batchmill.feed.Tally;
import io.batchmill.input.Fields;
import io.batchmill.input.Numbers;
import io.batchmill.input.Rejection;
import io.batchmill.random.Seeds;
import io.batchmill.window.BlockBuilder;
import io.batchmill.window.Rows;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Makes a record's text, tokens or ids into rows that are no longer than the widest batch. */
final class SentenceReader implements Feed.Reader {
  /**
   * One record's tokens.
   *
   * @param numbered whether its items are final ids, and not keys for the dictionary
   */
  private record Sentence(
      int length, boolean numbered, IntToLongFunction item, LongSupplier contentKey) {
    static final Sentence BLANK = new Sentence(0, true, token -> 0, () -> 0);
  }

  private final TextSettings text;
  private final Splits splits;
  private final long splitKey;
  private final TokenRanges words = new TokenRanges();

  SentenceReader(FeedSettings settings, TextSettings text) {
    this.text = text;
    this.splits = settings.splits();
    this.splitKey = settings.splitKey();
  }

  @Override
  public boolean read(Fields fields, BlockBuilder block, Tally tally) throws Rejection {
    Sentence sentence = sentence(fields, block);
    if (sentence.length() == 0) {
      return false;
    }
    int length = keptLength(sentence.length(), tally);
    tally.add(Evidence.ONE_TOKEN, length == 1 ? 1 : 0);
    block.set(
        Rows.SPLIT, splits.names().size() == 1 ? 0 : splits.of(sentence.contentKey().getAsLong()));
    block.set(TextFeed.NUMBERED, sentence.numbered() ? 1 : 0);
    Shape shape = text.shape();
    for (int from = 0; from < length; from += shape.maxLength()) {
      int to = Math.min(length, from + shape.maxLength());
      for (int token = from; token < to; token++) {
        block.addItem(TextFeed.TOKENS, sentence.item().applyAsLong(token));
      }
      block.set(Rows.GROUP, shape.bucket(to - from));
      block.endRow();
    }
    return true;
  }

  private int keptLength(int length, Tally tally) throws Rejection {
    int most = text.shape().maxLength();
    if (length <= most) {
      return length;
    }
    tally.add("overlong", 1);
    return switch (text.overlong()) {
      case SPLIT -> length;
      case TRUNCATE -> most;
      case REJECT ->
          throw new Rejection(
              ("the sentence has %d tokens and the widest row holds %d; widen it, or set overlong"
                      + " to split or truncate")
                  .formatted(length, most));
    };
  }

  private Sentence sentence(Fields fields, BlockBuilder block) throws Rejection {
    for (String field : text.fields()) {
      Sentence found =
          switch (field) {
            case "input_ids" -> ofIds(fields.list(field));
            case "tokens" -> ofTokens(fields.list(field), block);
            default -> ofText(fields.text(field), block);
          };
      if (found != null) {
        return found;
      }
    }
    if (text.fields().contains("text") && fields.json("text") != null) {
      return Sentence.BLANK;
    }
    throw fields.missing(text.fields().size() == 1 ? text.fields().get(0) : "text");
  }

  private @Nullable Sentence ofIds(@Nullable List<String> spelt) throws Rejection {
    if (spelt == null) {
      return null;
    }
    long[] ids = new long[spelt.size()];
    for (int i = 0; i < ids.length; i++) {
      ids[i] = Numbers.integer("input_ids", spelt.get(i));
    }
    return new Sentence(
        ids.length, true, i -> ids[i], () -> Arrays.stream(ids).reduce(splitKey, Seeds::derive));
  }

  private @Nullable Sentence ofTokens(@Nullable List<String> tokens, BlockBuilder block)
      throws Rejection {
    if (tokens == null) {
      return null;
    }
    words.set(tokens);
    return ofWords("tokens", block);
  }

  private @Nullable Sentence ofText(@Nullable String line, BlockBuilder block) throws Rejection {
    if (line == null) {
      return null;
    }
    words.splitAtWhiteSpace(line);
    Tokenizer tokenizer = text.tokenizer();
    if (tokenizer == null || words.size() == 0) {
      return ofWords("text", block);
    }
    long[] ids = tokenizer.encode(line);
    // The words choose the split, so that a change of tokenizer moves no sentence into training.
    return new Sentence(ids.length, true, i -> ids[i], () -> words.hash(splitKey));
  }

  private Sentence ofWords(String field, BlockBuilder block) throws Rejection {
    words.checkLengths(field);
    return new Sentence(
        words.size(), false, i -> words.mention(i, block), () -> words.hash(splitKey));
  }
}
