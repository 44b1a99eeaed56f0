package io.batchmill.text;

import io.batchmill.block.RowBlock;
import io.batchmill.chat.Conversation;
import io.batchmill.columnar.Column;
import io.batchmill.columnar.ListColumn;
import io.batchmill.columnar.Table;
import io.batchmill.counts.Counts;
import io.batchmill.dictionary.BlockIds;
import io.batchmill.dictionary.IdSpace;
import io.batchmill.feed.Feed;
import io.batchmill.feed.FeedSettings;
import io.batchmill.input.FieldNames;
import io.batchmill.plan.Cutter;
import io.batchmill.state.StateStore;
import java.util.ArrayList;
import java.util.List;

/**
 * The feed that turns sentences into padded batches. A row is one sentence, or one piece of an
 * overlong one.
 */
public record TextFeed(FeedSettings settings, TextSettings text) implements Feed {
  /** The column that is 1 where a row came with its ids, and needs none from the dictionary. */
  static final int NUMBERED = RowBlock.FIRST_FEED_COLUMN;

  /** The column of a row's index among the sources. Only a feed with a {@link Mix} has it. */
  static final int SOURCE = NUMBERED + 1;

  /** The list column of a row's tokens. */
  static final int TOKENS = 0;

  /** The list column of a row's {@link LabelCodes}. Rows from the first release's state lack it. */
  static final int LABELS = 1;

  /** Counts the sentences and pieces that were dropped because they had no label. */
  public static final String UNLABELLED = "unlabelled";

  @Override
  public String kind() {
    return "text";
  }

  @Override
  public FieldNames fieldNames() {
    List<String> names =
        new ArrayList<>(List.of("text", "tokens", "input_ids", "time", "prompt", "completion"));
    names.addAll(Conversation.FIELDS);
    names.addAll(GivenLabels.FIELDS);
    if (text.mix() != null) {
      names.add(Mix.FIELD);
    }
    return settings.splits().addFieldTo(new FieldNames(names, List.of("text")));
  }

  @Override
  public List<IdSpace> idSpaces() {
    return List.of(text.vocabulary());
  }

  @Override
  public int columnCount() {
    return (text.mix() == null ? NUMBERED : SOURCE) + 1;
  }

  @Override
  public int listColumnCount() {
    return 2;
  }

  @Override
  public Feed.RowReader newReader() {
    return new SentenceReader(settings, text);
  }

  @Override
  public Table replaceKeysWithIds(Table block, BlockIds ids, Counts counts) {
    ListColumn sentences = block.list(TOKENS);
    Column numbered = block.column(NUMBERED);
    int[] starts = sentences.starts();
    long[] tokens = sentences.values().toLongs();
    int unknown = 0;
    // Rows mostly agree, and one loop over all their tokens is faster than a short one for each.
    for (int from = 0, to; from < block.size(); from = to) {
      to = numbered.isConstant() ? block.size() : from + 1;
      if (numbered.get(from) == 0) {
        unknown += replaceKeys(tokens, starts[from], starts[to], ids.ids());
      }
    }
    counts.add("tokens", tokens.length);
    counts.add("unknown_tokens", unknown);
    return new Table(
        block.columns(),
        List.of(new ListColumn(starts, Column.of(tokens)), block.listOrEmpty(LABELS)));
  }

  /** Returns how many of the tokens are unknown. */
  private int replaceKeys(long[] tokens, int from, int to, int[] idOfKey) {
    int unknown = 0;
    for (int i = from; i < to; i++) {
      int id = idOfKey[(int) tokens[i]];
      unknown += id == BlockIds.ABSENT ? 1 : 0;
      tokens[i] = id == BlockIds.ABSENT ? text.unknownId() : id;
    }
    return unknown;
  }

  @Override
  public PanePreparer newPreparer(StateStore store) {
    Mix mix = text.mix();
    return mix == null ? PanePreparer.NONE : new SourceMixer(settings, mix, store);
  }

  @Override
  public Cutter cutter(Table rows) {
    ListColumn sentences = rows.list(TOKENS);
    BatchShape shape = text.shape();
    if (shape.packed()) {
      return new PackCutter(sentences, shape.widest(), settings);
    } else if (text.layout() == TextSettings.Layout.FLAT) {
      return new FlatCutter(sentences, shape.maxTokens());
    } else if (shape.isAutomatic()) {
      return new LengthCutter(sentences, shape.maxTokens(), settings);
    } else if (shape.maxTokens() == 0) {
      return Cutter.bySize(settings.batchSize());
    }
    return bucket ->
        Cutter.bySize(shape.maxTokens() / shape.width(sentences.length(bucket[0]))).cut(bucket);
  }
}
