package io.batchmill.cli.audit.model;

import io.batchmill.cli.audit.output.Batch;
import io.batchmill.cli.audit.output.PublishedDictionary;
import io.batchmill.cli.readback.InputSentence;
import io.batchmill.cli.readback.TokenRows;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import io.batchmill.jobs.job.ConfiguredFeed;
import io.batchmill.options.OptionReader;
import io.batchmill.text.BatchShape;
import io.batchmill.text.TextSettings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Compares sentences by their token ids and labels, looking words up in the published dictionary.
 */
public final class TextModel extends FeedModel {
  private static final String SPACE = "token";

  /** Stands for a word that the dictionary lacks although it has room. No batch has this id. */
  private static final long UNPUBLISHED = Long.MIN_VALUE;

  private final TextSettings text;
  private final PublishedDictionary dictionary;
  private final long idOfAbsentWord;

  // With these, wrong labels can be told from a wrong sentence.
  private final Set<UUID> knownIds = new HashSet<>();
  private final Set<Object> knownKeys = new HashSet<>();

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
    allIdsAreFromDictionary &= !sentence.isIds();
    List<Object> splitKeys = hasSplits() ? List.of(splitKey(sentence)) : List.of();
    String split = readSplit(fields, splitKeys, arrival);
    List<@Nullable String> labels = sentence.labels();
    for (int[] piece : pieces(sentence)) {
      if (labels != null && Arrays.stream(piece).skip(1).allMatch(i -> labels.get(i) == null)) {
        continue;
      }
      long[] ids =
          Arrays.stream(piece).mapToLong(i -> id(sentence, sentence.tokens().get(i))).toArray();
      Object key = key(ids, expectedLabels(sentence, piece));
      knownIds.add(digest(Arrays.toString(ids)));
      knownKeys.add(key);
      long bucket =
          Arrays.stream(text.shape().buckets()).filter(width -> width < ids.length).count();
      addItem(key, (int) bucket, split, splitKeys, arrival);
    }
  }

  /** The places, within the sentence, of the tokens of each of its rows. */
  private List<int[]> pieces(InputSentence sentence) {
    int length = sentence.length();
    int maxLength = text.shape().maxLength();
    if (text.overlong() == TextSettings.Overlong.SPLIT || length <= maxLength) {
      return IntStream.iterate(0, from -> from < length, from -> from + maxLength)
          .mapToObj(from -> IntStream.range(from, Math.min(length, from + maxLength)).toArray())
          .toList();
    }
    int closing =
        text.overlong() == TextSettings.Overlong.TRUNCATE_KEEP_CLOSING
            ? InputSentence.closing(text, sentence.tokens(), sentence.isIds()).size()
            : 0;
    int kept = Math.min(closing, maxLength - 1);
    return List.of(
        IntStream.concat(
                IntStream.range(0, maxLength - kept), IntStream.range(length - kept, length))
            .toArray());
  }

  private long[] expectedLabels(InputSentence sentence, int[] piece) {
    List<@Nullable String> own = sentence.labels();
    int shift = text.labels() == TextSettings.Labels.SHIFTED ? 1 : 0;
    long[] labels = new long[piece.length];
    for (int at = 0; at < labels.length; at++) {
      String label = null;
      if (at + shift < piece.length && (at + shift > 0 || !text.sharesRows())) {
        label = own == null ? sentence.tokens().get(piece[at + shift]) : own.get(piece[at + shift]);
      }
      labels[at] = label == null ? text.ignoreLabel() : id(sentence, label);
    }
    return labels;
  }

  private long id(InputSentence sentence, String token) {
    return sentence.isIds() ? Long.parseLong(token) : dictionary.id(SPACE, token, idOfAbsentWord);
  }

  private static UUID splitKey(InputSentence sentence) {
    return digest(
        sentence.content().stream()
            .map(word -> word.length() + ":" + word)
            .collect(Collectors.joining()));
  }

  @Override
  public List<?> keys(Batch batch) {
    TokenRows rows = TokenRows.of(batch.content(), text.layout() == TextSettings.Layout.TN);
    int[] cells = IntStream.range(0, rows.rows()).flatMap(rows::tokenCells).toArray();
    long[] tokens = select(batch.longs("input_ids"), cells);
    long[] labels = select(checkedLabels(batch, rows), cells);
    if (allIdsAreFromDictionary) {
      LongFunction<String> words = dictionary.keys(SPACE, batch);
      for (long id : tokens) {
        if (id != text.unknownId()) {
          // The look-up throws if the batch does not ask for the entry.
          var unused = words.apply(id);
        }
      }
    }
    long[] starts = text.sharesRows() ? batch.longs("cu_seqlens") : rowStarts(rows);
    if (starts[0] != 0 || starts[starts.length - 1] != tokens.length) {
      throw batch.fault("cu_seqlens does not cover its tokens");
    } else if (text.layout() == TextSettings.Layout.FLAT
        && (rows.rows() != 1
            || rows.width() != tokens.length
            || tokens.length > text.shape().maxTokens())) {
      throw batch.fault("it is not one row of at most max-tokens without padding");
    }
    List<Object> keys = new ArrayList<>();
    for (int i = 0; i + 1 < starts.length; i++) {
      long[] ids = Arrays.copyOfRange(tokens, (int) starts[i], (int) starts[i + 1]);
      Object key = key(ids, Arrays.copyOfRange(labels, (int) starts[i], (int) starts[i + 1]));
      if (!knownKeys.contains(key) && knownIds.contains(digest(Arrays.toString(ids)))) {
        throw batch.fault("sentence %d has other labels than its record gives it", i);
      }
      keys.add(key);
    }
    return keys;
  }

  private long[] checkedLabels(Batch batch, TokenRows rows) {
    long[] labels = batch.longs("labels");
    long[] mask = batch.has("label_mask") ? batch.longs("label_mask") : null;
    for (int cell = 0; cell < labels.length; cell++) {
      boolean isLabel = labels[cell] != text.ignoreLabel();
      if (isLabel && rows.mask()[cell] == 0) {
        throw batch.fault("its padding has a label");
      } else if (isLabel && mask != null && mask[cell] == 0) {
        throw batch.fault("its label_mask leaves out a label");
      }
    }
    return labels;
  }

  private static long[] rowStarts(TokenRows rows) {
    long[] starts = new long[rows.rows() + 1];
    for (int row = 0; row < rows.rows(); row++) {
      starts[row + 1] = starts[row] + rows.tokenCells(row).count();
    }
    return starts;
  }

  private static long[] select(long[] values, int[] cells) {
    return Arrays.stream(cells).mapToLong(cell -> values[cell]).toArray();
  }

  private static UUID key(long[] ids, long[] labels) {
    return digest(Arrays.toString(ids) + Arrays.toString(labels));
  }

  @Override
  public boolean repeatsItems() {
    return text.mix() != null;
  }

  @Override
  public boolean thinsItems() {
    return text.mix() != null;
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
