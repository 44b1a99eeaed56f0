package io.batchmill.labelled;

import io.batchmill.block.RowBlock;
import io.batchmill.columnar.Table;
import io.batchmill.counts.Counts;
import io.batchmill.dictionary.BlockIds;
import io.batchmill.dictionary.IdSpace;
import io.batchmill.feed.Feed;
import io.batchmill.feed.FeedSettings;
import io.batchmill.input.FeedLimit;
import io.batchmill.input.FieldNames;
import io.batchmill.state.StateStore;
import java.util.List;
import java.util.Map;

/** The feed that turns labelled samples into batches. A row is one sample. */
public record LabelledFeed(FeedSettings settings, LabelledSettings labelled) implements Feed {
  private static final String LABEL_SPACE = "label";

  /** The class, numbered by first appearance. Labels that are numbers all have the class 0. */
  static final int LABEL = RowBlock.FIRST_FEED_COLUMN;

  static final int ID_KEY = RowBlock.FIRST_FEED_COLUMN + 1;
  static final int GROUP_KEY = RowBlock.FIRST_FEED_COLUMN + 2;

  /**
   * This column is 1 from the first pane with a payload on, so that all later batches have the same
   * metadata keys.
   */
  static final int WITH_PAYLOADS = RowBlock.FIRST_FEED_COLUMN + 3;

  /** The label's {@link LabelEncoding#value}. A feed with dense ids lacks this column. */
  static final int LABEL_VALUE = RowBlock.FIRST_FEED_COLUMN + 4;

  /**
   * The list columns. Features are the bits of floats. The id and the payload are {@link
   * PackedJson}, and empty if absent.
   */
  static final int FEATURES = 0;

  static final int ID = 1;
  static final int PAYLOAD = 2;

  @Override
  public String kind() {
    return "labelled";
  }

  @Override
  public FieldNames fieldNames() {
    return settings
        .splits()
        .addFieldTo(
            new FieldNames(
                List.of("label", "features", "id", "group", "payload", "time"), List.of()));
  }

  @Override
  public List<IdSpace> idSpaces() {
    IdSpace.Audience audience =
        hasDenseIds() ? IdSpace.Audience.READERS_AND_ROWS : IdSpace.Audience.NONE;
    return List.of(IdSpace.unlimited(LABEL_SPACE, audience, Map.of()));
  }

  boolean hasDenseIds() {
    return labelled.encoding() == LabelEncoding.DENSE;
  }

  @Override
  public int columnCount() {
    return (hasDenseIds() ? WITH_PAYLOADS : LABEL_VALUE) + 1;
  }

  @Override
  public int listColumnCount() {
    return PAYLOAD + 1;
  }

  @Override
  public RowReader newReader() {
    return new SampleReader(settings, labelled);
  }

  @Override
  public Table replaceKeysWithIds(Table block, BlockIds ids, Counts counts) {
    if (labelled.encoding() == LabelEncoding.NUMBER) {
      return block;
    }
    FeedLimit.CLASSES.check(ids.dictionary().size(LABEL_SPACE));
    return block.with(LABEL, ids.lookUp(block.column(LABEL)));
  }

  @Override
  public PanePreparer newPreparer(StateStore store) {
    return new SamplePreparer(settings, labelled, store);
  }

  /** A sample's label in its normal spelling. */
  static String label(RowBlock samples, int row, LabelEncoding encoding) {
    Table table = samples.table();
    return switch (encoding) {
      case DENSE -> samples.dictionary().name(table.column(LABEL).getInt(row));
      case AS_IS -> Long.toString(table.column(LABEL_VALUE).get(row));
      case NUMBER -> Float.toString(Float.intBitsToFloat(table.column(LABEL_VALUE).getInt(row)));
    };
  }

  /** A sample's id as a JSON string. */
  static String id(Table samples, int row) {
    return PackedJson.get(
        samples.list(ID), row, "\"" + samples.column(RowBlock.POSITION).get(row) + "\"");
  }

  static String payload(Table samples, int row) {
    return PackedJson.get(samples.list(PAYLOAD), row, "null");
  }
}
