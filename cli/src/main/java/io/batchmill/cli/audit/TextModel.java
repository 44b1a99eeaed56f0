package io.batchmill.cli.audit;

import io.batchmill.input.Fields;
import io.batchmill.input.Numbers;
import io.batchmill.input.Rejection;
import io.batchmill.options.OptionReader;
import io.batchmill.text.TextFeed;
import io.batchmill.text.TextSettings;
import io.batchmill.text.Tokenizer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Sentences are compared by their ids, with the words looked up in the published dictionary. */
final class TextModel implements Model {
  private static final Pattern WORD = Pattern.compile("\\P{IsWhite_Space}+");
  private static final String SPACE = "token";

  /** The id of a word that the dictionary has room for and lacks, which no batch may have. */
  private static final long UNPUBLISHED = Long.MIN_VALUE;

  private final TextFeed feed;
  private final TextSettings text;
  private final Lexicon dictionary;
  private final long idOfAbsentWord;
  private boolean allIdsAreWords = true;

  TextModel(TextFeed feed, Lexicon dictionary, OptionReader vocabulary) {
    this.feed = feed;
    this.text = feed.text();
    this.dictionary = dictionary;
    boolean full =
        text.tokenizer() != null
            || vocabulary.flag("frozen", false)
            || dictionary.size(SPACE)
                >= vocabulary.integer("max-size", 10_000_000, 0, Integer.MAX_VALUE);
    this.idOfAbsentWord = full ? text.unknownId() : UNPUBLISHED;
  }

  @Override
  public String noun() {
    return "sentence";
  }

  @Override
  public List<Item> read(Fields fields, Arrival arrival) throws Rejection {
    for (String field : text.fields()) {
      String line = field.equals("text") ? fields.text(field) : null;
      List<String> words =
          !field.equals("text")
              ? fields.list(field)
              : line == null ? null : WORD.matcher(line).results().map(MatchResult::group).toList();
      if (words != null) {
        boolean numbered = field.equals("input_ids");
        long[] ids = ids(words, numbered, line);
        String content =
            numbered
                ? Arrays.toString(ids)
                : words.stream()
                    .map(word -> word.length() + ":" + word)
                    .collect(Collectors.joining());
        return pieces(
            ids,
            feed.settings().splits().names().size() > 1
                ? List.of(Model.digest(content))
                : List.of());
      }
    }
    return List.of();
  }

  private long[] ids(List<String> words, boolean numbered, @Nullable String line) throws Rejection {
    Tokenizer tokenizer = text.tokenizer();
    if (line != null && tokenizer != null) {
      allIdsAreWords = false;
      return tokenizer.encode(line);
    }
    allIdsAreWords &= !numbered;
    long[] ids = new long[words.size()];
    for (int i = 0; i < ids.length; i++) {
      ids[i] =
          numbered
              ? Numbers.integer("input_ids", words.get(i))
              : dictionary.id(SPACE, words.get(i), idOfAbsentWord);
    }
    return ids;
  }

  private List<Item> pieces(long[] ids, List<Object> ties) {
    int most = text.shape().maxLength();
    int kept =
        text.overlong() == TextSettings.Overlong.SPLIT ? ids.length : Math.min(most, ids.length);
    List<Item> pieces = new ArrayList<>();
    for (int from = 0; from < kept; from += most) {
      int length = Math.min(most, kept - from);
      int bucket =
          (int) Arrays.stream(text.shape().buckets()).filter(width -> width < length).count();
      pieces.add(new Item(key(ids, from, from + length), bucket, ties));
    }
    return pieces;
  }

  @Override
  public List<?> keys(Seen batch) {
    boolean timeMajor = text.layout() == TextSettings.Layout.TN;
    int[] shape = batch.document().tensor("input_ids").shape();
    int rows = shape[timeMajor ? 1 : 0];
    int width = shape[timeMajor ? 0 : 1];
    long[] cells = batch.longs("input_ids");
    long[] mask = batch.longs("attention_mask");
    long[] tokens = new long[cells.length];
    long[] rowStarts = new long[rows + 1];
    int count = 0;
    for (int row = 0; row < rows; row++) {
      for (int column = 0; column < width; column++) {
        int cell = timeMajor ? column * rows + row : row * width + column;
        if (mask[cell] != 0) {
          tokens[count++] = cells[cell];
        }
      }
      rowStarts[row + 1] = count;
    }
    if (allIdsAreWords) {
      dictionary.require(
          SPACE, Arrays.stream(tokens, 0, count).filter(id -> id != text.unknownId()), batch);
    }
    long[] starts = text.shape().packed() ? batch.longs("cu_seqlens") : rowStarts;
    if (starts[0] != 0 || starts[starts.length - 1] != count) {
      throw batch.fault("cu_seqlens does not cover its tokens");
    }
    return IntStream.range(0, starts.length - 1)
        .mapToObj(i -> key(tokens, (int) starts[i], (int) starts[i + 1]))
        .toList();
  }

  @Override
  public long mostLeftOver() {
    long batchSize = feed.settings().batchSize();
    if (text.shape().maxTokens() > 0) {
      // Sentences that are sorted by length make way for each other, so one budget is too close.
      return 2L * text.shape().maxTokens();
    }
    return text.shape().packed() ? batchSize * text.shape().widest() : batchSize - 1;
  }

  private static UUID key(long[] ids, int from, int to) {
    return Model.digest(Arrays.toString(Arrays.copyOfRange(ids, from, to)));
  }
}
