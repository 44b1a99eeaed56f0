package io.batchmill.operators.graph;

import io.batchmill.block.RowBlock;
import io.batchmill.feed.InputDefinition;
import io.batchmill.graph.GraphFeed;
import io.batchmill.ingest.ParsedRecords;
import io.batchmill.ingest.ParsedRecordsBuilder;
import io.batchmill.input.Rejection;
import io.batchmill.window.LatePolicy;
import io.batchmill.window.Windows;
import io.batchmill.wire.StoredFormat;
import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import java.util.List;
import org.apache.flink.api.common.eventtime.TimestampAssigner;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.jspecify.annotations.Nullable;

/**
 * Turns a user's own stream into the parsed records of a graph feed. The stream's timestamps assign
 * the windows, and its watermarks close them.
 */
final class EdgeStreamOperator<T> extends AbstractStreamOperator<ParsedRecords>
    implements OneInputStreamOperator<T, ParsedRecords> {
  private static final long serialVersionUID = 1L;
  private static final StoredFormat FORMAT = new StoredFormat("progress of a stream", 1);

  private final GraphFeed feed;
  private final LatePolicy late;
  private final GraphBatches.RecordOf<T> recordOf;
  private final List<InputDefinition> inputs;
  private transient List<ParsedRecordsBuilder> builders;
  private transient ListState<byte[]> state;
  private long firstOpenTick = Long.MIN_VALUE;
  private long emittedWatermark = Long.MIN_VALUE;
  private long records;

  EdgeStreamOperator(GraphFeed feed, LatePolicy late, GraphBatches.RecordOf<T> recordOf) {
    this.feed = feed;
    this.late = late;
    this.recordOf = recordOf;
    this.inputs = feed.inputs();
  }

  /**
   * Every subtask resumes from the highest values, so that rescaling reopens no window and reuses
   * no position.
   */
  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    builders = inputs.stream().map(input -> new ParsedRecordsBuilder(feed, input, late)).toList();
    state =
        context
            .getOperatorStateStore()
            .getUnionListState(
                new ListStateDescriptor<>("progress", BytePrimitiveArraySerializer.INSTANCE));
    for (byte[] stored : state.get()) {
      WireReader in = FORMAT.open(stored);
      firstOpenTick = Math.max(firstOpenTick, in.getLong());
      records = Math.max(records, in.getLong());
    }
  }

  @Override
  public void processElement(StreamRecord<T> record) {
    GraphRecord row = recordOf.record(record.getValue());
    InputDefinition input = inputOf(row);
    ParsedRecordsBuilder builder = builders.get(input == null ? 0 : input.index());
    int subtask = getRuntimeContext().getTaskInfo().getIndexOfThisSubtask();
    records++;
    try {
      if (input == null) {
        throw new Rejection(
            row instanceof Target
                ? "the settings have no targets"
                : "the settings have no node-features of this type");
      }
      long time =
          record.hasTimestamp() && record.getTimestamp() != TimestampAssigner.NO_TIMESTAMP
              ? record.getTimestamp()
              : builder.timeIfAbsent(row.fields);
      builder.accept(
          row.fields,
          Math.max(firstOpenTick, feed.settings().windows().start(time)),
          time,
          input.firstPosition(inputs.size()) + RowBlock.position(subtask, records));
    } catch (Rejection e) {
      builder.reject("subtask " + subtask + ", record " + records, e.reason(), row.toString());
    }
    if (builder.isFull()) {
      flush();
    }
  }

  @Override
  public void processWatermark(Watermark mark) {
    if (mark.getTimestamp() == Long.MAX_VALUE) {
      flush();
      output.emitWatermark(new Watermark(Windows.END));
    } else if (!feed.settings().windows().isGlobal() && mark.getTimestamp() > Long.MIN_VALUE / 2) {
      firstOpenTick =
          Math.max(firstOpenTick, feed.settings().windows().start(mark.getTimestamp() + 1));
      if (firstOpenTick - 1 > emittedWatermark) {
        flush();
        emittedWatermark = firstOpenTick - 1;
        output.emitWatermark(new Watermark(emittedWatermark));
      }
    }
  }

  /** Ignores idleness, because downstream operators need every subtask to close each window. */
  @Override
  public void processWatermarkStatus(WatermarkStatus status) {}

  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) {
    flush();
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    WireWritable stored = out -> out.putLong(firstOpenTick).putLong(records);
    state.update(List.of(FORMAT.write(stored)));
  }

  private @Nullable InputDefinition inputOf(GraphRecord row) {
    for (InputDefinition input : inputs) {
      if (row.belongsTo(input)) {
        return input;
      }
    }
    return null;
  }

  private void flush() {
    for (ParsedRecordsBuilder builder : builders) {
      if (!builder.isEmpty()) {
        output.collect(new StreamRecord<>(builder.take()));
      }
    }
  }
}
