package io.batchmill.cli.audit.model;

import io.batchmill.cli.audit.output.Batch;
import io.batchmill.cli.audit.output.PublishedDictionary;
import io.batchmill.cli.readback.InputSentence;
import io.batchmill.cli.readback.TokenRows;
import io.batchmill.input.Fields;
import io.batchmill.input.Numbers;
import io.batchmill.input.Rejection;
import io.batchmill.jobs.job.ConfiguredFeed;
import io.batchmill.options.OptionReader;
import io.batchmill.text.BatchShape;
import io.batchmill.text.TextSettings;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Compares sentences by their token ids, looking words up in the published dictionary. */
public final class TextModel extends FeedModel {
  private static final String SPACE = "token";

  /** Stands for a word that the dictionary lacks although it has room. No batch has this id. */
  private static final long UNPUBLISHED = Long.MIN_VALUE;

  private final TextSettings text;
  private final PublishedDictionary dictionary;
  private final long idOfAbsentWord;
  private boolean allIdsAreFromDictionary = true;

  public TextModel(
      ConfiguredFeed feed,
      TextSettings text,
      PublishedDictionary dictionary,
      OptionReader vocabulary) {
    super(feed, "sentence", "sentence");
    this.text = text;
    this.dictionary = dictionary;
    boolean full =
        text.tokenizer() != null
            || vocabulary.flag("frozen", false)
            || dictionary.size(SPACE)
                >= vocabulary.integer("max-size", 10_000_000, 0, Integer.MAX_VALUE);
    this.idOfAbsentWord = full ? text.unknownId() : UNPUBLISHED;
  }

  @Override
  public void read(Fields fields, Arrival arrival) throws Rejection {
    InputSentence sentence = InputSentence.of(text, fields);
    long[] ids = ids(sentence);
    List<Object> splitKeys = hasSplits() ? List.of(splitKey(sentence, ids)) : List.of();
    String split = readSplit(fields, splitKeys, arrival);
    int maxLength = text.shape().maxLength();
    int kept =
        text.overlong() == TextSettings.Overlong.SPLIT
            ? ids.length
            : Math.min(maxLength, ids.length);
    for (int from = 0; from < kept; from += maxLength) {
      int length = Math.min(maxLength, kept - from);
      long bucket = Arrays.stream(text.shape().buckets()).filter(width -> width < length).count();
      addItem(key(ids, from, from + length), (int) bucket, split, splitKeys, arrival);
    }
  }

  private long[] ids(InputSentence sentence) throws Rejection {
    long[] tokenizerIds = sentence.tokenizerIds();
    allIdsAreFromDictionary &= tokenizerIds == null && !sentence.isIds();
    if (tokenizerIds != null) {
      return tokenizerIds;
    }
    long[] ids = new long[sentence.length()];
    for (int i = 0; i < ids.length; i++) {
      String token = sentence.tokens().get(i);
      ids[i] =
          sentence.isIds()
              ? Numbers.integer("input_ids", token)
              : dictionary.id(SPACE, token, idOfAbsentWord);
    }
    return ids;
  }

  private static UUID splitKey(InputSentence sentence, long[] ids) {
    Stream<String> words = sentence.tokens().stream().map(word -> word.length() + ":" + word);
    return digest(sentence.isIds() ? Arrays.toString(ids) : words.collect(Collectors.joining()));
  }

  @Override
  public List<?> keys(Batch batch) {
    TokenRows rows = TokenRows.of(batch.content(), text.layout() == TextSettings.Layout.TN);
    long[] cells = batch.longs("input_ids");
    LongStream.Builder unpadded = LongStream.builder();
    long[] rowStarts = new long[rows.rows() + 1];
    for (int row = 0; row < rows.rows(); row++) {
      long[] ids = rows.tokenCells(row).mapToLong(cell -> cells[cell]).toArray();
      Arrays.stream(ids).forEach(unpadded);
      rowStarts[row + 1] = rowStarts[row] + ids.length;
    }
    long[] tokens = unpadded.build().toArray();
    if (allIdsAreFromDictionary) {
      LongFunction<String> words = dictionary.keys(SPACE, batch);
      for (long id : tokens) {
        if (id != text.unknownId()) {
          // The look-up throws if the batch does not ask for the entry.
          var unused = words.apply(id);
        }
      }
    }
    long[] starts = text.shape().packed() ? batch.longs("cu_seqlens") : rowStarts;
    if (starts[0] != 0 || starts[starts.length - 1] != tokens.length) {
      throw batch.fault("cu_seqlens does not cover its tokens");
    }
    return IntStream.range(0, starts.length - 1)
        .mapToObj(i -> key(tokens, (int) starts[i], (int) starts[i + 1]))
        .toList();
  }

  private static UUID key(long[] ids, int from, int to) {
    return digest(Arrays.toString(Arrays.copyOfRange(ids, from, to)));
  }

  @Override
  public long maxRemainder() {
    BatchShape shape = text.shape();
    if (shape.maxTokens() > 0) {
      // Sorting by length can leave more sentences over than one batch's budget of tokens.
      return 2L * shape.maxTokens();
    }
    return shape.packed() ? (long) settings.batchSize() * shape.widest() : super.maxRemainder();
  }
}
