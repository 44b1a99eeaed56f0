package io.batchmill.text;

import io.batchmill.block.RowBlock;
import io.batchmill.block.RowBlockBuilder;
import io.batchmill.counts.Counts;
import io.batchmill.counts.DiagnosticCounts;
import io.batchmill.feed.Feed;
import io.batchmill.feed.FeedSettings;
import io.batchmill.feed.SplitOverlap;
import io.batchmill.feed.Splits;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import io.batchmill.random.Seeds;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Writes a record's text, tokens or token ids as rows that fit the longest sequence length. */
final class SentenceReader implements Feed.RowReader {
  /**
   * One record's tokens.
   *
   * @param numbered whether the tokens are final ids, and not keys for the dictionary
   * @param splitHash the hash of the content, which chooses the split
   */
  private record Sentence(
      int length, boolean numbered, IntToLongFunction token, LongSupplier splitHash) {
    static final Sentence BLANK = new Sentence(0, true, token -> 0, () -> 0);
  }

  private final TextSettings text;
  private final Splits splits;
  private final SplitOverlap overlap;
  private final long splitSeed;
  private final TokenRanges words = new TokenRanges();

  SentenceReader(FeedSettings settings, TextSettings text) {
    this.text = text;
    this.splits = settings.splits();
    this.overlap = new SplitOverlap(splits);
    this.splitSeed = settings.splitSeed();
  }

  @Override
  public boolean read(Fields fields, RowBlockBuilder block, Counts counts) throws Rejection {
    Sentence sentence = sentence(fields, block);
    if (sentence.length() == 0) {
      return false;
    }
    int split = split(sentence, fields);
    int length = keptLength(sentence.length(), counts);
    if (splits.areNamedByRows()) {
      overlap.add(
          sentence.splitHash().getAsLong(),
          split,
          counts,
          () -> "a sentence of " + sentence.length() + " tokens");
    }
    counts.add(DiagnosticCounts.ONE_TOKEN, length == 1 ? 1 : 0);
    block.set(RowBlock.SPLIT, split);
    block.set(TextFeed.NUMBERED, sentence.numbered() ? 1 : 0);
    BatchShape shape = text.shape();
    for (int from = 0; from < length; from += shape.maxLength()) {
      int to = Math.min(length, from + shape.maxLength());
      for (int token = from; token < to; token++) {
        block.addListValue(TextFeed.TOKENS, sentence.token().applyAsLong(token));
      }
      block.set(RowBlock.GROUP, shape.bucket(to - from));
      block.endRow();
    }
    return true;
  }

  private int split(Sentence sentence, Fields fields) throws Rejection {
    if (splits.areNamedByRows()) {
      return splits.namedBy(fields);
    }
    return splits.names().size() == 1 ? 0 : splits.of(sentence.splitHash().getAsLong());
  }

  private int keptLength(int length, Counts counts) throws Rejection {
    int maxLength = text.shape().maxLength();
    if (length <= maxLength) {
      return length;
    }
    counts.add("overlong", 1);
    return switch (text.overlong()) {
      case SPLIT -> length;
      case TRUNCATE -> maxLength;
      case REJECT ->
          throw new Rejection(
              ("the sentence has %d tokens and the widest row holds %d; widen it, or set overlong"
                      + " to split or truncate")
                  .formatted(length, maxLength));
    };
  }

  private Sentence sentence(Fields fields, RowBlockBuilder block) throws Rejection {
    for (String field : text.fields()) {
      Sentence found =
          switch (field) {
            case "input_ids" -> ofIds(fields.integers(field));
            case "tokens" -> ofTokens(fields.list(field), block);
            default -> ofText(fields.text(field), block);
          };
      if (found != null) {
        return found;
      }
    }
    // An empty string is a blank sentence to skip, and not a missing field.
    if (text.fields().contains("text") && fields.json("text") != null) {
      return Sentence.BLANK;
    }
    throw fields.missing(text.fields().size() == 1 ? text.fields().get(0) : "text");
  }

  private @Nullable Sentence ofIds(long @Nullable [] ids) {
    if (ids == null) {
      return null;
    }
    return new Sentence(
        ids.length, true, i -> ids[i], () -> Arrays.stream(ids).reduce(splitSeed, Seeds::derive));
  }

  private @Nullable Sentence ofTokens(@Nullable List<String> tokens, RowBlockBuilder block)
      throws Rejection {
    if (tokens == null) {
      return null;
    }
    words.set(tokens);
    return ofWords("tokens", block);
  }

  private @Nullable Sentence ofText(@Nullable String line, RowBlockBuilder block) throws Rejection {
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
    return new Sentence(ids.length, true, i -> ids[i], () -> words.hash(splitSeed));
  }

  private Sentence ofWords(String field, RowBlockBuilder block) throws Rejection {
    words.checkLengths(field);
    return new Sentence(
        words.size(), false, i -> words.addAsKey(i, block), () -> words.hash(splitSeed));
  }
}
