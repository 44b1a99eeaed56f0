package io.batchmill.operators.feed;

import io.batchmill.block.RowBlock;
import io.batchmill.ingest.ParsedRecords;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.util.Collector;

/**
 * Routes the blocks, keys, rejected records and counts of {@link ParsedRecords} to separate
 * outputs.
 */
final class RouteParsedRecords extends ProcessFunction<ParsedRecords, RowBlock> {
  private static final long serialVersionUID = 1L;

  /** Fewer rows are read again faster than a checkpoint saves them. */
  private static final int ROWS_WORTH_A_CHECKPOINT = 10_000;

  private long rows;

  @Override
  public void processElement(ParsedRecords parsed, Context context, Collector<RowBlock> out) {
    parsed.blocks().forEach(out::collect);
    parsed.keys().forEach(keys -> context.output(FeedMessages.KEYS, keys));
    parsed.rejected().forEach(note -> context.output(FeedMessages.NOTES, note));
    context.output(FeedMessages.COUNTS, parsed.counts());
    parsed.blocks().forEach(block -> rows += block.table().size());
    if (rows >= ROWS_WORTH_A_CHECKPOINT || !parsed.rejected().isEmpty()) {
      rows = 0;
      new CheckpointDemand(getRuntimeContext().getJobInfo().getJobId()).ask();
    }
  }
}
