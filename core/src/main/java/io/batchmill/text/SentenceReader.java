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

/** Writes a record's sentence as rows that fit the longest sequence length. */
final class SentenceReader implements Feed.RowReader {
  private final TextSettings text;
  private final Splits splits;
  private final SplitOverlap overlap;
  private final SentenceParser parser;
  private String origin = "";

  SentenceReader(FeedSettings settings, TextSettings text) {
    this.text = text;
    this.splits = settings.splits();
    this.overlap = new SplitOverlap(splits);
    this.parser = new SentenceParser(text, settings.splitSeed());
  }

  @Override
  public void setOrigin(String topicOrFile) {
    origin = topicOrFile;
  }

  @Override
  public boolean read(Fields fields, RowBlockBuilder block, Counts counts) throws Rejection {
    Sentence whole = parser.parse(fields, block, counts);
    if (whole.length() == 0) {
      return false;
    }
    int split = split(whole, fields);
    Mix mix = text.mix();
    if (mix != null) {
      block.set(TextFeed.SOURCE, mix.sourceOf(fields, origin));
    }
    Sentence sentence = fit(whole, counts);
    block.set(RowBlock.SPLIT, split);
    if (!addRows(sentence, block, counts)) {
      return false;
    }
    if (splits.areNamedByRows()) {
      overlap.add(
          whole.splitHash().getAsLong(),
          split,
          counts,
          () -> "a sentence of " + whole.length() + " tokens");
    }
    counts.add(DiagnosticCounts.ONE_TOKEN, sentence.length() == 1 ? 1 : 0);
    return true;
  }

  /** Returns whether any piece had a label, and so became a row. */
  private boolean addRows(Sentence sentence, RowBlockBuilder block, Counts counts) {
    BatchShape shape = text.shape();
    long[] labels = sentence.labels();
    boolean added = false;
    block.set(TextFeed.NUMBERED, sentence.numbered() ? 1 : 0);
    for (int from = 0; from < sentence.length(); from += shape.maxLength()) {
      int to = Math.min(sentence.length(), from + shape.maxLength());
      if (sentence.isUnlabelled(from, to)) {
        counts.add(TextFeed.UNLABELLED, 1);
        continue;
      }
      for (int token = from; token < to; token++) {
        block.addListValue(TextFeed.TOKENS, sentence.token().applyAsLong(token));
      }
      for (int token = from; labels != null && token < to; token++) {
        block.addListValue(TextFeed.LABELS, labels[token]);
      }
      block.set(RowBlock.GROUP, shape.bucket(to - from));
      block.endRow();
      added = true;
    }
    return added;
  }

  private int split(Sentence sentence, Fields fields) throws Rejection {
    if (splits.areNamedByRows()) {
      return splits.namedBy(fields);
    }
    return splits.names().size() == 1 ? 0 : splits.of(sentence.splitHash().getAsLong());
  }

  private Sentence fit(Sentence sentence, Counts counts) throws Rejection {
    int maxLength = text.shape().maxLength();
    if (sentence.length() <= maxLength) {
      return sentence;
    }
    counts.add("overlong", 1);
    return switch (text.overlong()) {
      case SPLIT -> sentence;
      case TRUNCATE -> sentence.truncate(maxLength, 0);
      case TRUNCATE_KEEP_CLOSING ->
          sentence.truncate(maxLength, Math.min(sentence.closing(), maxLength - 1));
      case REJECT ->
          throw new Rejection(
              ("the sentence has %d tokens and the widest row holds %d; widen it, or set overlong"
                      + " to split or truncate")
                  .formatted(sentence.length(), maxLength));
    };
  }
}
