package io.batchmill.feed;

import io.batchmill.block.RowBlock;
import io.batchmill.block.RowBlockBuilder;
import io.batchmill.columnar.Table;
import io.batchmill.counts.Counts;
import io.batchmill.dictionary.BlockIds;
import io.batchmill.dictionary.IdSpace;
import io.batchmill.input.FieldNames;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import io.batchmill.plan.Cutter;
import io.batchmill.state.StateStore;
import java.io.Serializable;
import java.util.List;

/**
 * Defines one kind of feed: how its records become rows, and how the rows of a pane are prepared
 * and cut into batches. The rest of the pipeline is the same for all kinds.
 */
public interface Feed extends Serializable {
  FeedSettings settings();

  /** The {@code kind} in the job file and in the metadata of batches. */
  String kind();

  FieldNames fieldNames();

  /** The dictionary's id spaces. A key refers to its space by the index in this list. */
  List<IdSpace> idSpaces();

  /** The number of columns in a block, those of {@link RowBlock} included. */
  int columnCount();

  /** The number of columns that hold a list per row. */
  int listColumnCount();

  /** Whether the rows that are cut into batches have list columns. */
  default boolean batchesHaveLists() {
    return listColumnCount() > 0;
  }

  RowReader newReader();

  /** The feed's inputs, which share its windows and its dictionary. */
  default List<InputDefinition> inputs() {
    return List.of(
        new InputDefinition(0, InputDefinition.MAIN, fieldNames(), settings().timeUnit(), true));
  }

  /** Returns a reader of one of {@link #inputs}. */
  default RowReader newReader(InputDefinition input) {
    return newReader();
  }

  /** Turns records into rows, for one thread. */
  interface RowReader {
    /**
     * Adds the record's rows to the block, or leaves the block untouched and throws.
     *
     * @return false for a record that the settings leave out
     */
    boolean read(Fields fields, RowBlockBuilder block, Counts counts) throws Rejection;

    /** Tells the topic, or the path of the file, that the next records are from. */
    default void setOrigin(String topicOrFile) {}

    /** Returns the time of a row that has neither a field nor a Kafka timestamp for it. */
    default long timeIfAbsent(Fields fields) throws Rejection {
      return 0;
    }
  }

  /** Replaces a block's key indexes by their ids. */
  Table replaceKeysWithIds(Table block, BlockIds ids, Counts counts);

  /** Creates the feed's only preparer, which may use the store to remember earlier panes. */
  default PanePreparer newPreparer(StateStore store) {
    return PanePreparer.NONE;
  }

  /**
   * Filters or changes the rows of a pane before they are cut into batches. It sees each pane once,
   * in order.
   */
  interface PanePreparer {
    /** Leaves the rows as they are. Any other preparer needs each pane on the heap. */
    PanePreparer NONE = (pane, counts) -> pane.table();

    /** The rows to make batches of, from all the rows of a pane in input order. */
    Table prepare(RowBlock pane, Counts counts);

    /** Writes what has changed to the store, for a checkpoint. */
    default void save() {}
  }

  /**
   * Chooses how these rows of a pane are cut into batches. Only a feed with list columns may cut
   * otherwise than by size, and its panes stay on the heap.
   */
  default Cutter cutter(Table rows) {
    return Cutter.bySize(settings().batchSize());
  }
}
