package io.batchmill.testing;

import io.batchmill.adjacency.GraphStore;
import io.batchmill.adjacency.NodeList;
import io.batchmill.adjacency.SegmentFiles;
import io.batchmill.adjacency.ShardUpdates;
import io.batchmill.batch.Batch;
import io.batchmill.batch.Note;
import io.batchmill.batch.Safetensors;
import io.batchmill.block.RowBlock;
import io.batchmill.columnar.Table;
import io.batchmill.counts.Counts;
import io.batchmill.dictionary.BlockIds;
import io.batchmill.dictionary.Dictionary;
import io.batchmill.feed.Feed;
import io.batchmill.feed.FeedOptions;
import io.batchmill.feed.FeedSettings;
import io.batchmill.graph.GraphFeed;
import io.batchmill.ingest.ParsedRecords;
import io.batchmill.ingest.ParsedRecordsBuilder;
import io.batchmill.ingest.WindowBuffer;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import io.batchmill.kernel.CpuKernels;
import io.batchmill.kernel.Kernels;
import io.batchmill.options.OptionReader;
import io.batchmill.planner.BatchEncoder;
import io.batchmill.planner.BatchPlanner;
import io.batchmill.planner.PlannedBatch;
import io.batchmill.sampling.FeatureMirror;
import io.batchmill.sampling.GraphEncoder;
import io.batchmill.sampling.GraphLayout;
import io.batchmill.sampling.GraphProgress;
import io.batchmill.sampling.GraphWriter;
import io.batchmill.sampling.PartialSubgraph;
import io.batchmill.sampling.Sampler;
import io.batchmill.sampling.SamplingQueue;
import io.batchmill.sampling.SamplingRequest;
import io.batchmill.sampling.SamplingResponse;
import io.batchmill.sampling.SamplingStep;
import io.batchmill.sampling.ShardServer;
import io.batchmill.sampling.SharedSnapshots;
import io.batchmill.state.HeapKeyValueState;
import io.batchmill.state.StateStore;
import io.batchmill.window.LatePolicy;
import io.batchmill.window.Windows;
import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import io.batchmill.wire.WireWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Runs a feed's core classes, wired as its operators wire them but without Flink. Every message is
 * serialized and read back, and {@link #restart} rebuilds everything from a checkpoint.
 */
public final class InMemoryFeed {
  public final List<Batch> batches = new ArrayList<>();
  public final List<Note> notes = new ArrayList<>();
  public final Counts counts = new Counts();

  private final Feed feed;
  private final BatchEncoder encoder;
  private final int subtasks;
  private final boolean isWhole;

  private final Kernels kernels;

  private final Map<String, HeapKeyValueState> state = new HashMap<>();
  private final List<ParsedRecordsBuilder> recordsBuilders;
  private final List<SamplingStep> steps;
  private final Supplier<SegmentFiles> segmentFiles;
  private Dictionary dictionary;
  private WindowBuffer windowBuffer;
  private BatchPlanner planner;
  private final List<Subtask> graphSubtasks = new ArrayList<>();
  private long position;
  private long watermark = Long.MIN_VALUE;

  public InMemoryFeed(Feed feed, BatchEncoder encoder) {
    this(feed, encoder, 1, InMemoryFeed::onHeap, new CpuKernels());
  }

  public InMemoryFeed(GraphFeed feed, int subtasks) {
    this(feed, subtasks, InMemoryFeed::onHeap);
  }

  public InMemoryFeed(GraphFeed feed, int subtasks, Supplier<SegmentFiles> segmentFiles) {
    this(feed, subtasks, segmentFiles, new CpuKernels());
  }

  /** With 0 subtasks, one holds every shard and sends no messages. */
  public InMemoryFeed(
      GraphFeed feed, int subtasks, Supplier<SegmentFiles> segmentFiles, Kernels kernels) {
    this(feed, null, subtasks, segmentFiles, kernels);
  }

  static SegmentFiles onHeap() {
    return new SegmentFiles(Path.of("unused"), Integer.MAX_VALUE, 1 << 22);
  }

  private InMemoryFeed(
      Feed feed,
      BatchEncoder encoder,
      int subtasks,
      Supplier<SegmentFiles> segmentFiles,
      Kernels kernels) {
    this.kernels = kernels;
    this.segmentFiles = segmentFiles;
    this.feed = feed;
    this.encoder = encoder;
    this.subtasks = Math.max(1, subtasks);
    this.isWhole = subtasks == 0;
    this.recordsBuilders =
        feed.inputs().stream()
            .map(input -> new ParsedRecordsBuilder(feed, input, LatePolicy.KEEP))
            .toList();
    this.steps = feed instanceof GraphFeed graph ? SamplingStep.of(graph) : List.of();
    open();
  }

  /**
   * Reads a feed's keys, with {@code seed} among them; its window is {@code all} unless one is set.
   */
  public static <F extends Feed> F read(
      Map<String, ?> keys, BiFunction<FeedSettings, OptionReader, F> kind) {
    OptionReader options = new OptionReader(keys);
    F feed = kind.apply(FeedOptions.read("feed", options, options, true), options);
    options.rejectUnknownKeys();
    return feed;
  }

  private void open() {
    dictionary = new Dictionary(feed.idSpaces(), store("dictionary"));
    windowBuffer =
        new WindowBuffer(feed, stores("windows", IntStream.range(0, WindowBuffer.KEY_GROUPS)));
    planner = new BatchPlanner(feed, kernels, store("plan"));
    graphSubtasks.forEach(Subtask::close);
    graphSubtasks.clear();
    for (int index = 0; !steps.isEmpty() && index < subtasks; index++) {
      graphSubtasks.add(new Subtask(index));
    }
  }

  /** One subtask of the graph store and of each sampling step. */
  private final class Subtask {
    final SharedSnapshots snapshots = new SharedSnapshots();
    final NodeList nodes = new NodeList(segmentFiles.get());
    final List<ShardServer<Integer>> servers = new ArrayList<>();
    long batchWatermark = Long.MIN_VALUE;
    final GraphStore store;
    final GraphWriter writer;
    final SamplingQueue queue =
        new SamplingQueue(
            new Sampler((GraphFeed) feed, kernels),
            snapshots,
            nodes,
            batches::add,
            made ->
                made.byName()
                    .forEach(
                        (name, count) -> {
                          if (!name.equals(Counts.BATCH_BYTES)) {
                            counts.add(name, count);
                          }
                        }));

    Subtask(int index) {
      IntStream owned = IntStream.range(0, shards()).filter(shard -> shard % subtasks == index);
      store =
          new GraphStore(
              new GraphLayout((GraphFeed) feed).settings(),
              shards(),
              stores("hop-1", owned),
              segmentFiles.get());
      if (((GraphFeed) feed).graph().features().areMirrored()) {
        store.reportFeaturesTo(new FeatureMirror((GraphFeed) feed, notes::add));
      }
      writer =
          new GraphWriter(
              store,
              snapshots,
              index,
              isWhole
                  ? queue::onProgress
                  : progress ->
                      graphSubtasks.forEach(
                          to ->
                              to.servers
                                  .get(0)
                                  .onProgress(roundTrip(progress, GraphProgress::read))));
      for (SamplingStep step : steps) {
        servers.add(
            new ShardServer<>(step, kernels, snapshots, nodes, servers.isEmpty() ? subtasks : 0));
      }
    }

    void onBatchWatermark(long tick) {
      if (tick > batchWatermark) {
        batchWatermark = tick;
        queue.onBatchWatermark(tick);
        writer.onBatchWatermark(tick);
      }
    }

    void close() {
      snapshots.releaseUpTo(Long.MAX_VALUE);
      store.close();
      nodes.close();
    }
  }

  private int shards() {
    return ((GraphFeed) feed).graph().shards();
  }

  private StateStore store(String name) {
    return new StateStore(state.computeIfAbsent(name, unused -> new HeapKeyValueState()));
  }

  private Map<Integer, StateStore> stores(String name, IntStream numbers) {
    return numbers
        .boxed()
        .collect(Collectors.toMap(number -> number, number -> store(name + "/" + number)));
  }

  /** Adds a record to the window of its time. Positions count from 1, like the lines of a file. */
  public void add(long time, Fields record) {
    add(feed.settings().windows().start(time), time, record);
  }

  public void add(long tick, long time, Fields record) {
    add(0, tick, time, record);
  }

  /** Adds a record to the input with this index. */
  public void add(int input, long tick, long time, Fields record) {
    ParsedRecordsBuilder recordsBuilder = recordsBuilders.get(input);
    long firstPosition =
        input == 0 ? 0 : feed.inputs().get(input).firstPosition(recordsBuilders.size());
    position++;
    try {
      recordsBuilder.accept(record, tick, time, firstPosition + position);
    } catch (Rejection e) {
      recordsBuilder.reject(Long.toString(position), e.reason(), record.toString());
    }
    if (recordsBuilder.isFull()) {
      endBlock();
    }
  }

  public void endBlock() {
    recordsBuilders.forEach(this::endBlock);
  }

  private void endBlock(ParsedRecordsBuilder recordsBuilder) {
    ParsedRecords taken = roundTrip(recordsBuilder.take(), ParsedRecords::read);
    taken.blocks().forEach(windowBuffer::add);
    taken.keys().forEach(dictionary::add);
    notes.addAll(taken.rejected());
    taken.counts().byName().forEach(counts::add);
  }

  /** Closes the ticks up to this one. Their batches are made by {@link #step} or {@link #drain}. */
  public void close(long lastTick) {
    endBlock();
    watermark = lastTick;
    dictionary.assignIds(
        lastTick, notes::add, ids -> windowBuffer.add(roundTrip(ids, BlockIds::read)));
    Counts released = new Counts();
    windowBuffer.release(lastTick, released, this::route);
    released.byName().forEach(counts::add);
    notes.addAll(released.rejections());
    planner.advanceWatermark(lastTick);
    graphSubtasks.forEach(subtask -> subtask.writer.onUpdateWatermark(lastTick));
  }

  private void route(RowBlock rows) {
    Table batched = feed instanceof GraphFeed graph ? graph.targets(rows.table()) : rows.table();
    if (batched.size() > 0) {
      planner.add(roundTrip(rows.with(batched), RowBlock::read));
    }
    if (!steps.isEmpty()) {
      ShardUpdates.emit(
          new GraphLayout((GraphFeed) feed).updates(rows.table()),
          rows.tick(),
          updates -> graphSubtasks.get(updates.shard() % subtasks).store.add(updates));
    }
  }

  /** Makes the next batch; false if none is due. */
  public boolean step() {
    return step(1);
  }

  /** Makes up to this many batches, whose requests reach the shards together. */
  public boolean step(int maxBatches) {
    List<PlannedBatch> plannedBatches =
        Stream.generate(() -> planner.next(counts))
            .limit(maxBatches)
            .takeWhile(Objects::nonNull)
            .map(planned -> roundTrip(planned, PlannedBatch::read))
            .toList();
    if (feed instanceof GraphFeed graph) {
      long requestWatermark =
          plannedBatches.size() < maxBatches
              ? watermark
              : plannedBatches.get(maxBatches - 1).rows().tick() - 1;
      if (isWhole && !steps.isEmpty()) {
        sampleWhole(plannedBatches, requestWatermark);
        return !plannedBatches.isEmpty();
      }
      for (Subtask subtask : graphSubtasks) {
        for (PlannedBatch planned : plannedBatches) {
          subtask.writer.onBatchWatermark(planned.rows().tick() - 1);
          subtask.writer.compactForReads();
        }
        if (requestWatermark != Long.MIN_VALUE) {
          subtask.writer.onBatchWatermark(requestWatermark);
        }
      }
      List<PartialSubgraph> subgraphs = plannedBatches.stream().map(PartialSubgraph::of).toList();
      for (int i = 0; i < steps.size(); i++) {
        subgraphs = runStep(i, subgraphs, requestWatermark);
      }
      graphSubtasks.forEach(subtask -> subtask.snapshots.releaseUpTo(requestWatermark));
      subgraphs.forEach(subgraph -> batches.add(new GraphEncoder(graph).encode(subgraph)));
    } else {
      plannedBatches.forEach(planned -> batches.add(encoder.encode(planned, kernels, counts)));
    }
    return !plannedBatches.isEmpty();
  }

  private void sampleWhole(List<PlannedBatch> plannedBatches, long lastWatermark) {
    Subtask only = graphSubtasks.get(0);
    for (PlannedBatch planned : plannedBatches) {
      only.onBatchWatermark(planned.rows().tick() - 1);
      only.writer.compactForReads();
      only.queue.add(planned);
    }
    only.onBatchWatermark(lastWatermark);
    only.queue.advance();
  }

  private List<PartialSubgraph> runStep(
      int index, List<PartialSubgraph> subgraphs, long requestWatermark) {
    SamplingStep step = steps.get(index);
    List<ShardServer<Integer>> owners =
        graphSubtasks.stream().map(subtask -> subtask.servers.get(index)).toList();
    for (PartialSubgraph subgraph : subgraphs) {
      step.request(subgraph)
          .split(node -> GraphStore.shardOf(node, shards()) % subtasks)
          .forEach(
              (subtask, part) ->
                  owners.get(subtask).addRequest(roundTrip(part, SamplingRequest::read), 0));
    }
    List<SamplingResponse> responses = new ArrayList<>();
    for (ShardServer<Integer> server : owners) {
      server.onRequestWatermark(requestWatermark);
      server.advance(
          (response, unused) -> responses.add(0, roundTrip(response, SamplingResponse::read)));
    }
    return subgraphs.stream()
        .map(
            subgraph -> {
              long sequenceNumber = subgraph.planned().sequenceNumber();
              List<SamplingResponse> own =
                  responses.stream()
                      .filter(response -> response.sequenceNumber() == sequenceNumber)
                      .toList();
              return step.applyResponse(
                  roundTrip(subgraph, PartialSubgraph::read),
                  SamplingResponse.merge(sequenceNumber, own),
                  counts);
            })
        .toList();
  }

  public void drain() {
    boolean more = true;
    while (more) {
      more = step();
    }
  }

  /** Ends the input, and returns all the batches. */
  public List<Safetensors> finish() {
    close(Windows.END);
    drain();
    return batches.stream().map(batch -> Safetensors.parse(batch.bytes())).toList();
  }

  public void checkpoint() {
    endBlock();
    dictionary.save();
    windowBuffer.save();
    planner.save();
    for (Subtask subtask : graphSubtasks) {
      subtask.store.save();
      subtask.servers.forEach(ShardServer::checkAllAnswered);
    }
  }

  /** Takes a checkpoint and goes on from it, as a job does after a crash. */
  public void restart() {
    checkpoint();
    open();
    if (watermark != Long.MIN_VALUE) {
      close(watermark);
    }
  }

  /** The size of the last checkpoint. */
  public long stateBytes() {
    return state.values().stream()
        .flatMap(entries -> entries.values().values().stream())
        .mapToLong(bytes -> bytes.length)
        .sum();
  }

  public List<String> notes(Note.Kind kind) {
    return notes.stream().filter(note -> note.kind() == kind).map(Note::json).toList();
  }

  private static <T extends WireWritable> T roundTrip(T message, WireWritable.Reader<T> reader) {
    return reader.read(new WireReader(new WireWriter().put(message).toBytes()));
  }
}
