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
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.core.execution.CheckpointingMode;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.CheckpointConfig;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.jspecify.annotations.Nullable;

/** Builds the operators that all feeds have: dictionary, windows, plan and counts. */
public final class FeedTopology {
  static final String PLAN = "plan";

  private final Feed feed;
  private final FeedInput input;
  private final int parallelism;
  private final List<DataStream<Counts>> countStreams = new ArrayList<>();
  private DataStream<Note> notes;
  private final DataStream<RowBlock> rows;
  private @Nullable DataStream<Batch> endMarkers;

  public FeedTopology(Feed feed, FeedInput input) {
    DataStream<ParsedRecords> parsed = input.records();
    CheckpointConfig checkpoints = parsed.getExecutionEnvironment().getCheckpointConfig();
    if (checkpoints.isUnalignedCheckpointsEnabled()
        || (checkpoints.isCheckpointingEnabled()
            && checkpoints.getCheckpointingConsistencyMode() != CheckpointingMode.EXACTLY_ONCE)) {
      throw new SettingException(
          "execution.checkpointing: checkpoints must be aligned and exactly-once");
    }
    this.feed = feed;
    this.input = input;
    this.parallelism = parsed.getExecutionEnvironment().getParallelism();
    KeyGroups keyGroups = new KeyGroups(WindowBuffer.KEY_GROUPS);

    SingleOutputStreamOperator<RowBlock> blocks =
        withCounts(
            named(
                    "unpack",
                    "Sends rows to their windows, and their keys to the dictionary",
                    parsed.process(new RouteParsedRecords(), FeedMessages.ROWS))
                .setParallelism(parsed.getParallelism()));
    SingleOutputStreamOperator<BlockIds> ids =
        singleSubtask(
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
                            block -> keyGroups.key(WindowBuffer.keyGroupOf(block.blockId())),
                            reply -> keyGroups.key(WindowBuffer.keyGroupOf(reply.blockId())),
                            Types.INT)
                        .transform("windows", FeedMessages.ROWS, new WindowBufferOperator(feed)))
                .setParallelism(Math.min(parallelism, keyGroups.count()))
                .setMaxParallelism(keyGroups.count()));
    this.notes =
        blocks.getSideOutput(FeedMessages.NOTES).union(ids.getSideOutput(FeedMessages.NOTES));
  }

  /** Builds the whole topology of a feed whose batches need nothing but their own rows. */
  public static FeedStreams attach(Feed feed, BatchEncoder encoder, FeedInput input) {
    FeedTopology topology = new FeedTopology(feed, input);
    DataStream<PlannedBatch> planned = topology.plan(topology.rows());
    return topology.finish(
        topology.withCounts(
            topology.named(
                "encode",
                "Lays each batch out as a safetensors document",
                planned.transform(
                    "encode", FeedStreams.BATCH, new EncoderOperator(encoder, feed.settings())))));
  }

  /** The rows of closed panes, with their ids. */
  public DataStream<RowBlock> rows() {
    return rows;
  }

  public FirstReleaseState firstRelease() {
    return input.firstRelease();
  }

  /** Whether Flink may give operators more subtasks than they are wired with. */
  public static boolean mayRescaleInPlace(DataStream<?> stream) {
    ReadableConfig flink = stream.getExecutionEnvironment().getConfiguration();
    return flink.get(JobManagerOptions.SCHEDULER) == JobManagerOptions.SchedulerType.Adaptive
        || flink.getOptional(JobManagerOptions.SCHEDULER_MODE).isPresent()
        || !flink.get(PipelineOptions.PARALLELISM_OVERRIDES).isEmpty();
  }

  /** The job's parallelism. */
  public int parallelism() {
    return parallelism;
  }

  /** Adds the planner, which cuts these rows into batches. */
  public DataStream<PlannedBatch> plan(DataStream<RowBlock> batched) {
    SingleOutputStreamOperator<PlannedBatch> planned =
        withCounts(
            singleSubtask(
                PLAN,
                "Shuffles each closed window and cuts it into numbered batches",
                batched,
                FeedMessages.PLANNED_BATCH,
                new PlannerOperator(feed, input.sourceUid(), input.settings())));
    endMarkers = planned.getSideOutput(FeedMessages.ENDS);
    // The planner pauses when its network buffers are full, so nothing may be chained to it.
    return planned.rebalance();
  }

  /** Adds the operator that adds up the counts. Call it last, after every {@link #withCounts}. */
  public FeedStreams finish(DataStream<Batch> batches) {
    DataStream<Counts> all = countStreams.stream().reduce(DataStream::union).orElseThrow();
    SingleOutputStreamOperator<Note> allNotes =
        named(
                "counts",
                "Adds up the feed's counts; see this operator's metrics",
                all.connect(notes).transform("counts", FeedStreams.NOTE, new CountsOperator(feed)))
            .setParallelism(1);
    // A chain takes its head's maximum parallelism, and only one that is not set fits the states of
    // both this operator and the sink of the notes.
    if (allNotes.getExecutionEnvironment().getMaxParallelism() > 0) {
      allNotes.forceNonParallel().disableChaining();
    }
    return new FeedStreams(batches.union(requireNonNull(endMarkers)), allNotes);
  }

  /**
   * Gives an operator its name and description in the Flink UI, and the uid that its state is
   * stored under. Savepoints depend on the uid, so a name must never change.
   */
  public <T> SingleOutputStreamOperator<T> named(
      String name, String description, SingleOutputStreamOperator<T> operator) {
    return operator
        .name(feed.settings().name() + ": " + name.replace('-', ' '))
        .setDescription(description)
        .uid(uid(name));
  }

  public String uid(String name) {
    return feed.settings().name() + "/" + name;
  }

  /** Publishes an operator's {@link FeedMessages#NOTES} too. */
  public void addNotesOf(SingleOutputStreamOperator<?> operator) {
    notes = notes.union(operator.getSideOutput(FeedMessages.NOTES));
  }

  /** Connects an operator's {@link FeedMessages#COUNTS} output to the {@link CountsOperator}. */
  public <T> SingleOutputStreamOperator<T> withCounts(SingleOutputStreamOperator<T> operator) {
    countStreams.add(operator.getSideOutput(FeedMessages.COUNTS));
    return operator;
  }

  private <I, O> SingleOutputStreamOperator<O> singleSubtask(
      String name,
      String description,
      DataStream<I> stream,
      TypeInformation<O> type,
      OneInputStreamOperator<I, O> operator) {
    return named(
            name, description, stream.keyBy(any -> 0, Types.INT).transform(name, type, operator))
        .forceNonParallel();
  }
}
