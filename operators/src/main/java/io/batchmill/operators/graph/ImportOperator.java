package io.batchmill.operators.graph;

import static java.util.Objects.requireNonNull;

import io.batchmill.adjacency.ShardUpdates;
import io.batchmill.graph.GraphFeed;
import io.batchmill.migration.ReleasedLinks;
import io.batchmill.migration.ReleasedNodeIds;
import io.batchmill.operators.state.KeyGroups;
import io.batchmill.state.StateStore;
import java.nio.file.Path;
import java.util.Map;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * Claims one log of format 1 and passes it on to the graph store, ahead of its first watermark and
 * its first checkpoint barrier. Without such state it emits nothing. See {@code
 * io.batchmill.migration}.
 */
abstract class ImportOperator extends AbstractStreamOperator<ShardUpdates>
    implements OneInputStreamOperator<ShardUpdates, ShardUpdates> {
  private static final long serialVersionUID = 1L;

  final GraphFeed feed;
  private final KeyGroups shards;
  private transient boolean started;

  private ImportOperator(GraphFeed feed, KeyGroups shards) {
    this.feed = feed;
    this.shards = shards;
  }

  abstract void start(Map<Integer, StateStore> stores, Path folder);

  final void emit(ShardUpdates updates) {
    output.collect(new StreamRecord<>(updates));
  }

  final void startOnce() {
    if (!started) {
      started = true;
      start(shards.stores(this), LocalGraph.folder(this));
    }
  }

  @Override
  public void processWatermark(Watermark mark) throws Exception {
    startOnce();
    super.processWatermark(mark);
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) {
    startOnce();
  }

  /** Imports the {@link ReleasedLinks}. Its input has nothing but watermarks and barriers. */
  static final class Links extends ImportOperator {
    private static final long serialVersionUID = 1L;

    Links(GraphFeed feed, KeyGroups shards) {
      super(feed, shards);
    }

    @Override
    void start(Map<Integer, StateStore> stores, Path folder) {
      new ReleasedLinks(feed).drain(stores, folder, this::emit);
    }

    @Override
    public void processElement(StreamRecord<ShardUpdates> none) {}
  }

  /** Imports the {@link ReleasedNodeIds}, and translates the links that it is sent. */
  static final class NodeIds extends ImportOperator {
    private static final long serialVersionUID = 1L;

    private transient @Nullable ReleasedNodeIds ids;

    NodeIds(GraphFeed feed, KeyGroups shards) {
      super(feed, shards);
    }

    @Override
    void start(Map<Integer, StateStore> stores, Path folder) {
      ids = new ReleasedNodeIds(feed, stores, folder, this::emit);
    }

    @Override
    public void processElement(StreamRecord<ShardUpdates> links) {
      startOnce();
      requireNonNull(ids).translate(links.getValue(), this::emit);
    }

    /** All links precede the first barrier. */
    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
      closeIds();
    }

    @Override
    public void close() throws Exception {
      closeIds();
      super.close();
    }

    private void closeIds() {
      if (ids != null) {
        ids.close();
        ids = null;
      }
    }
  }
}
