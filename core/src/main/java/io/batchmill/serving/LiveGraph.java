package io.batchmill.serving;

import io.batchmill.adjacency.EdgeSetRole;
import io.batchmill.adjacency.EdgeUpdates;
import io.batchmill.adjacency.GraphStore;
import io.batchmill.adjacency.SegmentFiles;
import io.batchmill.adjacency.ShardUpdates;
import io.batchmill.block.RowBlock;
import io.batchmill.columnar.Column;
import io.batchmill.columnar.Table;
import io.batchmill.counts.Counts;
import io.batchmill.dictionary.BlockIds;
import io.batchmill.dictionary.BlockKeys;
import io.batchmill.dictionary.PublishedIds;
import io.batchmill.graph.EdgeColumns;
import io.batchmill.graph.GraphFeed;
import io.batchmill.ingest.ParsedRecords;
import io.batchmill.operators.settings.SettingException;
import io.batchmill.sampling.GraphLayout;
import io.batchmill.state.StateStore;
import io.batchmill.wire.StoredFormat;
import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import io.batchmill.wire.WireWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a feed's graph and features up to date for a server. Unlike a job, it need not wait for a
 * window to close. One thread adds and applies rows, and any thread may {@link #share} the result.
 */
public final class LiveGraph implements AutoCloseable {
  private static final StoredFormat FORMAT = new StoredFormat("progress of a server", 1);
  private static final String PROGRESS = "graph";

  final GraphFeed feed;
  final PublishedIds jobIds;
  final SegmentFiles files;
  private final GraphLayout layout;
  private final KnownNodes knownNodes;
  private final ServerIds ids;
  private final StateStore state;
  private final GraphStore store;

  /** The rows whose dense nodes have no id yet, in order of arrival. */
  private List<WaitingRows> waiting = new ArrayList<>();

  private long waitingSize;
  private int seenEntries;
  private long entriesChecksum;
  private long highestTick = Long.MIN_VALUE;
  private long appliedTick = Long.MIN_VALUE;
  private long latestTime = Long.MIN_VALUE;
  private boolean changed = true;
  private @Nullable GraphVersion version;

  private record WaitingRows(RowBlock block, BlockKeys keys) implements WireWritable {
    @Override
    public void write(WireWriter out) {
      out.put(block).put(keys);
    }
  }

  /**
   * Restores the graph, if the state has one.
   *
   * @param jobIds must have all that the job has published so far
   */
  public LiveGraph(
      GraphFeed feed,
      PublishedIds jobIds,
      Function<String, StateStore> stores,
      SegmentFiles files) {
    this.feed = feed;
    this.jobIds = jobIds;
    this.files = files;
    this.layout = new GraphLayout(ServedFeeds.ofPairs(feed));
    this.knownNodes = new KnownNodes(layout.feed());
    this.ids = new ServerIds(feed, jobIds);
    this.state = stores.apply("server");
    state.find(FORMAT, PROGRESS).ifPresent(this::restore);
    int shards = layout.feed().graph().shards();
    this.store =
        new GraphStore(
            layout.settings(),
            shards,
            IntStream.range(0, shards)
                .boxed()
                .collect(Collectors.toMap(shard -> shard, shard -> stores.apply("shard-" + shard))),
            files);
  }

  private void restore(WireReader in) {
    seenEntries = in.getInt();
    entriesChecksum = in.getLong();
    if (jobIds.size() < seenEntries || jobIds.checksum(0, seenEntries) != entriesChecksum) {
      throw new SettingException(
          "the job's dictionary is not the one whose ids the server's state has");
    }
    highestTick = in.getLong();
    appliedTick = in.getLong();
    latestTime = in.getLong();
    ids.restore(in);
    waiting =
        new ArrayList<>(
            in.getAll(each -> new WaitingRows(RowBlock.read(each), BlockKeys.read(each))));
    waitingSize = waiting.stream().mapToLong(rows -> rows.block.estimatedSize()).sum();
  }

  /** Buffers rows until {@link #applyUpTo} reaches their tick. */
  public void add(ParsedRecords parsed, Counts counts) {
    // Earlier rows go first, or a delete could overtake the add that it is meant for.
    retryWaiting(counts);
    for (int i = 0; i < parsed.blocks().size(); i++) {
      add(parsed.blocks().get(i), parsed.keys().get(i), counts);
    }
  }

  /** Adds the waiting rows whose ids the job has published by now. */
  public void retryWaiting(Counts counts) {
    int entries = feed.graph().numbersNodes() ? jobIds.size() : 0;
    if (entries > seenEntries) {
      entriesChecksum += jobIds.checksum(seenEntries, entries);
      seenEntries = entries;
      changed = true;
      List<WaitingRows> before = waiting;
      waiting = new ArrayList<>();
      waitingSize = 0;
      before.forEach(rows -> add(rows.block, rows.keys, counts));
    }
  }

  private void add(RowBlock block, BlockKeys keys, Counts counts) {
    BlockIds found = ids.idsOf(keys, seenEntries);
    Table ready = block.table();
    if (feed.graph().numbersNodes()) {
      Column src = found.lookUp(ready.column(EdgeColumns.SRC_KEY));
      Column dst = found.lookUp(ready.column(EdgeColumns.DST_KEY));
      IntPredicate hasIds =
          row -> src.get(row) != BlockIds.ABSENT && dst.get(row) != BlockIds.ABSENT;
      keepWaiting(block.with(ready.filter(hasIds.negate())), keys);
      ready = ready.filter(hasIds);
    }
    if (ready.size() > 0) {
      Table rows = feed.replaceKeysWithIds(ready, found, counts);
      ShardUpdates.emit(layout.updates(rows), block.tick(), store::add);
      ShardUpdates.emit(knownNodes.updates(rows), block.tick(), store::add);
      highestTick = Math.max(highestTick, block.tick());
      latestTime = Math.max(latestTime, ready.column(RowBlock.TIME).max());
      changed = true;
    }
  }

  /** The job numbers no node for a delete, so one waits only while an add that it may undo does. */
  private void keepWaiting(RowBlock rows, BlockKeys keys) {
    boolean onlyDeletes =
        rows.table()
                .where(
                    EdgeColumns.OPERATION,
                    operation -> operation == EdgeUpdates.ADD || operation == EdgeColumns.FEATURES)
                .size()
            == 0;
    if (rows.table().size() > 0 && !(onlyDeletes && waiting.isEmpty())) {
      waiting.add(new WaitingRows(rows, keys));
      waitingSize += rows.estimatedSize();
    }
  }

  /** Estimates the rows that wait for the job's dictionary. */
  public long waitingRows() {
    return waitingSize;
  }

  /** Applies the buffered rows up to a tick, and lets requests see them. */
  public void applyUpTo(long tick) {
    if (changed) {
      appliedTick = Math.max(appliedTick, Math.min(tick, highestTick));
      if (appliedTick != Long.MIN_VALUE) {
        store.advanceTo(appliedTick, nodes -> {});
      }
    }
    boolean compacted = store.compactForReads();
    if (changed || compacted) {
      publish(
          new GraphVersion(
              store.snapshot(),
              appliedTick == Long.MIN_VALUE ? 0 : appliedTick,
              latestTime,
              ids.sizes(),
              ids.relations()));
    }
    changed = appliedTick < highestTick;
  }

  private synchronized void publish(@Nullable GraphVersion next) {
    if (version != null) {
      version.close();
    }
    version = next;
  }

  synchronized GraphVersion share() {
    return Objects.requireNonNull(version, "the graph is not open").share();
  }

  public long edgeCount() {
    return store.size(Set.of(EdgeSetRole.SAMPLED)).edges();
  }

  /** Writes what has changed to the state. */
  public void save() {
    store.save();
    state.write(
        FORMAT,
        PROGRESS,
        out ->
            out.putInt(seenEntries)
                .putLong(entriesChecksum)
                .putLong(highestTick)
                .putLong(appliedTick)
                .putLong(latestTime)
                .put(ids)
                .putAll(waiting));
  }

  @Override
  public void close() {
    publish(null);
    store.close();
  }
}
