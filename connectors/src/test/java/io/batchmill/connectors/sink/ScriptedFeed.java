package io.batchmill.connectors.sink;

import io.batchmill.batch.Batch;
import io.batchmill.batch.Note;
import io.batchmill.operators.feed.FeedStreams;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.source.legacy.RichSourceFunction;
import org.apache.flink.types.Either;

/** A source of known batches, emitted in shuffled chunks. It crashes or waits on request. */
@SuppressWarnings("deprecation") // The old source interface is by far the shortest.
final class ScriptedFeed extends RichSourceFunction<Either<Batch, Note>>
    implements CheckpointedFunction, CheckpointListener {
  static final List<String> SPLITS = List.of("train", "val", "test");
  static final int CHUNKS = 12;
  static final long LARGE_STEP = 17;
  static final String SUMMARY = "{\"read\":7,\"batches\":{\"train\":120}}";
  private static final long serialVersionUID = 1L;
  private static final Map<String, Integer> STEPS_PER_CHUNK =
      Map.of("train", 10, "val", 1, "test", 0);

  private final boolean crashes;
  private final int waitsAtChunk;
  private transient ListState<Integer> state;
  private int chunk;
  private final AtomicInteger checkpoints = new AtomicInteger();
  private volatile boolean cancelled;

  private ScriptedFeed(boolean crashes, int waitsAtChunk) {
    this.crashes = crashes;
    this.waitsAtChunk = waitsAtChunk;
  }

  static ScriptedFeed steady() {
    return new ScriptedFeed(false, -1);
  }

  /** Fails with records that no checkpoint covers, and again just as a checkpoint completes. */
  static ScriptedFeed crashingTwice() {
    return new ScriptedFeed(true, -1);
  }

  static ScriptedFeed waitingAt(int chunk) {
    return new ScriptedFeed(false, chunk);
  }

  int crashes() {
    return crashes ? 2 : 0;
  }

  static long steps(String split) {
    return (long) CHUNKS * STEPS_PER_CHUNK.get(split);
  }

  static byte[] bytes(String split, long step) {
    byte[] bytes = new byte[step == LARGE_STEP ? 2 << 20 : 100 + (int) step];
    new Random(split.hashCode() + step).nextBytes(bytes);
    return bytes;
  }

  /** The dictionary entries or rejections of the whole feed, in order. */
  static List<String> lines(Note.Kind kind) {
    return IntStream.range(0, CHUNKS).mapToObj(chunk -> note(kind, chunk).json()).toList();
  }

  private static Note note(Note.Kind kind, int chunk) {
    return kind == Note.Kind.DICTIONARY
        ? new Note(kind, "token/é" + chunk, "{\"key\":\"é" + chunk + "\"}")
        : new Note(kind, "", "{\"position\":" + chunk + "}");
  }

  FeedStreams streams(StreamExecutionEnvironment env) {
    DataStream<Either<Batch, Note>> all =
        env.addSource(this, Types.EITHER(FeedStreams.BATCH, FeedStreams.NOTE)).uid("script");
    return new FeedStreams(
        all.filter(Either::isLeft).map(Either::left, FeedStreams.BATCH),
        all.filter(Either::isRight)
            .setParallelism(1)
            .map(Either::right, FeedStreams.NOTE)
            .setParallelism(1));
  }

  @Override
  public void run(SourceContext<Either<Batch, Note>> out) throws InterruptedException {
    while (chunk < CHUNKS && !cancelled) {
      if (chunk != waitsAtChunk) {
        synchronized (out.getCheckpointLock()) {
          emitChunk(out);
          chunk++;
          if (crashes && attempt() == 0 && chunk == 6) {
            Thread.sleep(300); // The chunk reaches the output, but no checkpoint.
            throw new IllegalStateException("planted crash");
          }
        }
      }
      if (crashes && (chunk == 4 || chunk == 9)) {
        int seen = checkpoints.get();
        while (!cancelled && (checkpoints.get() < seen + 2 || (chunk == 9 && attempt() == 1))) {
          Thread.sleep(5);
        }
      }
      Thread.sleep(5);
    }
  }

  private void emitChunk(SourceContext<Either<Batch, Note>> out) {
    List<Batch> batches = new ArrayList<>();
    for (String split : SPLITS) {
      long count = STEPS_PER_CHUNK.get(split);
      for (long step = chunk * count; step < (chunk + 1) * count; step++) {
        batches.add(new Batch(split, step, bytes(split, step)));
      }
    }
    Collections.shuffle(batches, new Random(chunk));
    if (chunk == CHUNKS - 1) {
      out.collect(Either.Right(new Note(Note.Kind.SUMMARY, "", SUMMARY)));
      SPLITS.forEach(split -> batches.add(0, Batch.end(split, steps(split))));
    }
    batches.forEach(batch -> out.collect(Either.Left(batch)));
    out.collect(Either.Right(note(Note.Kind.DICTIONARY, chunk)));
    out.collect(Either.Right(note(Note.Kind.REJECTED, chunk)));
  }

  private int attempt() {
    return getRuntimeContext().getTaskInfo().getAttemptNumber();
  }

  @Override
  public void notifyCheckpointComplete(long checkpointId) {
    if (crashes && attempt() == 1 && chunk == 9) {
      throw new IllegalStateException("planted crash at a commit");
    }
    checkpoints.incrementAndGet();
  }

  @Override
  public void snapshotState(FunctionSnapshotContext context) throws Exception {
    state.update(List.of(chunk));
  }

  @Override
  public void initializeState(FunctionInitializationContext context) throws Exception {
    state =
        context.getOperatorStateStore().getListState(new ListStateDescriptor<>("chunk", Types.INT));
    state.get().forEach(restored -> chunk = restored);
  }

  @Override
  public void cancel() {
    cancelled = true;
  }
}
