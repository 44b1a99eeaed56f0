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

/** What one kind of feed adds to the common pipeline, up to the planning of its batches. */
public interface Feed extends Serializable {
  FeedSettings settings();

  /** The {@code kind} in the job file and in the metadata of batches. */
  String kind();

  FieldNames fieldNames();

  /** The dictionary's spaces, which keys name by their index here. */
  List<IdSpace> idSpaces();

  /** The number of columns in a block, those of {@link RowBlock} included. */
  int columnCount();

  /** The number of columns that hold a list per row. */
  int listColumnCount();

  RowReader newReader();

  /** Turns records into rows, for one thread. */
  interface RowReader {
    /**
     * Adds the record's rows to the block, or leaves the block untouched and throws.
     *
     * @return false for a record that the settings leave out
     */
    boolean read(Fields fields, RowBlockBuilder block, Counts counts) throws Rejection;
  }

  /** Replaces a block's key indexes by their ids. */
  Table replaceKeysWithIds(Table block, BlockIds ids, Counts counts);

  /** Opens the feed's one preparer, which may keep a memory of earlier panes in the store. */
  default PanePreparer newPreparer(StateStore memory) {
    return (pane, counts) -> pane.table();
  }

  /** Sees each pane once, in order. */
  interface PanePreparer {
    /** The rows to make batches of, from all the rows of a pane in input order. */
    Table prepare(RowBlock pane, Counts counts);

    /** Writes what has changed to the store, for a checkpoint. */
    default void save() {}
  }

  default Cutter cutter(Table rows) {
    return Cutter.bySize(settings().batchSize());
  }
}
