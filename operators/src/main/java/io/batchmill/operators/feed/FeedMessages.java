package io.batchmill.operators.feed;

import io.batchmill.batch.Batch;
import io.batchmill.batch.Note;
import io.batchmill.block.RowBlock;
import io.batchmill.counts.Counts;
import io.batchmill.dictionary.BlockIds;
import io.batchmill.dictionary.BlockKeys;
import io.batchmill.ingest.ParsedRecords;
import io.batchmill.operators.serialization.WireTypeInfo;
import io.batchmill.planner.PlannedBatch;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.OutputTag;

/** Declares the message types and side outputs that the operators of every feed share. */
public final class FeedMessages {
  public static final TypeInformation<ParsedRecords> PARSED_RECORDS =
      new WireTypeInfo<>(ParsedRecords.class, ParsedRecords::read);
  public static final TypeInformation<RowBlock> ROWS =
      new WireTypeInfo<>(RowBlock.class, RowBlock::read);
  public static final OutputTag<Counts> COUNTS =
      new OutputTag<>("counts", new WireTypeInfo<>(Counts.class, Counts::read));

  static final TypeInformation<BlockIds> IDS = new WireTypeInfo<>(BlockIds.class, BlockIds::read);
  static final TypeInformation<PlannedBatch> PLANNED_BATCH =
      new WireTypeInfo<>(PlannedBatch.class, PlannedBatch::read);
  static final OutputTag<BlockKeys> KEYS =
      new OutputTag<>("keys", new WireTypeInfo<>(BlockKeys.class, BlockKeys::read));
  public static final OutputTag<Note> NOTES = new OutputTag<>("notes", FeedStreams.NOTE);
  static final OutputTag<Batch> ENDS = new OutputTag<>("ends", FeedStreams.BATCH);

  private FeedMessages() {}

  /** Sends a note. It reaches its sink only with a barrier, so the sink cannot ask for that. */
  public static void sendNote(AbstractStreamOperator<?> sender, Output<?> output, Note note) {
    output.collect(NOTES, new StreamRecord<>(note));
    new CheckpointDemand(sender.getRuntimeContext().getJobInfo().getJobId()).ask();
  }

  /** Sends counts to the {@link CountsOperator}, unless they are empty. */
  public static void sendCounts(Output<?> output, Counts counts) {
    if (!counts.isEmpty()) {
      output.collect(COUNTS, new StreamRecord<>(counts));
    }
  }
}
