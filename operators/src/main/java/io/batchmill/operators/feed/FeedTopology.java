package io.batchmill.operators.feed;

import static java.util.Objects.requireNonNull;

import io.batchmill.batch.Batch;
import io.batchmill.batch.Note;
import io.batchmill.block.RowBlock;
import io.batchmill.counts.Counts;
import io.batchmill.dictionary.BlockIds;
import io.batchmill.feed.Feed;
import io.batchmill.ingest.ParsedRecords;
import io.batchmill.ingest.WindowBuffer;
import io.batchmill.operators.settings.SettingException;
import io.batchmill.operators.state.KeyGroups;
import io.batchmill.planner.BatchEncoder;
import io.batchmill.planner.PlannedBatch;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.core.execution.CheckpointingMode;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.CheckpointConfig;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.jspecify.annotations.Nullable;

/** Builds the stages that all feeds have: dictionary, windows, plan and ledger. */
public final class FeedTopology {
  static final String PLAN = "plan";

  private final Feed feed;
  private final FeedInput origin;
  private final int parallelism;
  private final List<DataStream<Counts>> tallies = new ArrayList<>();
  private final DataStream<Note> notes;
  private final DataStream<RowBlock> rows;
  private @Nullable DataStream<Batch> ends;

  public FeedTopology(Feed feed, FeedInput origin) {
    DataStream<ParsedRecords> parsed = origin.records();
    CheckpointConfig checkpoints = parsed.getExecutionEnvironment().getCheckpointConfig();
    if (checkpoints.isUnalignedCheckpointsEnabled()
        || (checkpoints.isCheckpointingEnabled()
            && checkpoints.getCheckpointingConsistencyMode() != CheckpointingMode.EXACTLY_ONCE)) {
      throw new SettingException(
          "execution.checkpointing: checkpoints must be aligned and exactly-once");
    }
    this.feed = feed;
    this.origin = origin;
    this.parallelism = parsed.getExecutionEnvironment().getParallelism();
    KeyGroups shelves = new KeyGroups(WindowBuffer.KEY_GROUPS);

    SingleOutputStreamOperator<RowBlock> blocks =
        withCounts(
            named(
                    "unpack",
                    "Sends rows to their windows, and their keys to the dictionary",
                    parsed.process(new RouteParsedRecords(), FeedMessages.ROWS))
                .setParallelism(parsed.getParallelism()));
    SingleOutputStreamOperator<BlockIds> ids =
        single(
            "dictionary",
            "Numbers new keys in input order",
            blocks.getSideOutput(FeedMessages.KEYS),
            FeedMessages.IDS,
            new DictionaryOperator(feed));
    this.rows =
        withCounts(
            named(
                    "windows",
                    "Holds rows until their window closes and their keys have ids",
                    blocks
                        .connect(ids)
                        .keyBy(
                            block -> shelves.key(WindowBuffer.keyGroupOf(block.blockId())),
                            reply -> shelves.key(WindowBuffer.keyGroupOf(reply.blockId())),
                            Types.INT)
                        .transform("windows", FeedMessages.ROWS, new WindowBufferOperator(feed)))
                .setParallelism(Math.min(parallelism, shelves.count()))
                .setMaxParallelism(shelves.count()));
    this.notes =
        blocks.getSideOutput(FeedMessages.NOTES).union(ids.getSideOutput(FeedMessages.NOTES));
  }

  /** A whole feed whose batches need nothing but their own rows. */
  public static FeedStreams attach(Feed feed, BatchEncoder encoder, FeedInput origin) {
    FeedTopology topology = new FeedTopology(feed, origin);
    DataStream<PlannedBatch> tickets = topology.plan(topology.rows());
    return topology.finish(
        topology.withCounts(
            topology.named(
                "encode",
                "Lays each batch out as a safetensors document",
                tickets.transform(
                    "encode", FeedStreams.BATCH, new EncoderOperator(encoder, feed.settings())))));
  }

  /** The rows of closed panes, with their ids. */
  public DataStream<RowBlock> rows() {
    return rows;
  }

  /** The job's parallelism. */
  public int parallelism() {
    return parallelism;
  }

  public DataStream<PlannedBatch> plan(DataStream<RowBlock> batched) {
    SingleOutputStreamOperator<PlannedBatch> tickets =
        withCounts(
            single(
                PLAN,
                "Shuffles each closed window and cuts it into numbered batches",
                batched,
                FeedMessages.PLANNED_BATCH,
                new PlannerOperator(feed, origin.sourceUid(), origin.settings())));
    ends = tickets.getSideOutput(FeedMessages.ENDS);
    // The planner has to see its output fill up, so nothing may be chained to it.
    return tickets.rebalance();
  }

  public FeedStreams finish(DataStream<Batch> batches) {
    DataStream<Counts> all = tallies.stream().reduce(DataStream::union).orElseThrow();
    DataStream<Note> summary =
        named(
                "counts",
                "Adds up the feed's counts; see this operator's metrics",
                all.transform("counts", FeedStreams.NOTE, new CountsOperator(feed)))
            .forceNonParallel();
    return new FeedStreams(batches.union(requireNonNull(ends)), notes.union(summary));
  }

  /**
   * Gives a stage its name and description in the Flink UI, and the uid that its state is stored
   * under.
   */
  public <T> SingleOutputStreamOperator<T> named(
      String stage, String description, SingleOutputStreamOperator<T> operator) {
    return operator
        .name(feed.settings().name() + ": " + stage.replace('-', ' '))
        .setDescription(description)
        .uid(feed.settings().name() + "/" + stage);
  }

  /** Connects a stage's {@link FeedMessages#COUNTS} to the ledger. */
  public <T> SingleOutputStreamOperator<T> withCounts(SingleOutputStreamOperator<T> operator) {
    tallies.add(operator.getSideOutput(FeedMessages.COUNTS));
    return operator;
  }

  private <I, O> SingleOutputStreamOperator<O> single(
      String stage,
      String description,
      DataStream<I> input,
      TypeInformation<O> type,
      OneInputStreamOperator<I, O> operator) {
    return named(
            stage, description, input.keyBy(any -> 0, Types.INT).transform(stage, type, operator))
        .forceNonParallel();
  }
}
