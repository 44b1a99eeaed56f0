package io.batchmill.operators.graph;

import io.batchmill.PublicApi;
import io.batchmill.feed.FeedOptions;
import io.batchmill.graph.GraphFeed;
import io.batchmill.graph.GraphOptions;
import io.batchmill.ingest.ParsedRecords;
import io.batchmill.operators.feed.FeedInput;
import io.batchmill.operators.feed.FeedMessages;
import io.batchmill.operators.feed.FeedStreams;
import io.batchmill.operators.feed.FirstReleaseState;
import io.batchmill.operators.feed.SavedSettings;
import io.batchmill.options.OptionReader;
import io.batchmill.window.LatePolicy;
import java.io.Serializable;
import java.util.Map;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * Attaches a graph feed to a stream of your own.
 *
 * <p>An edge's time is its record's timestamp, and the stream's watermarks close the windows. The
 * job must run in streaming mode, with aligned checkpoints if it has any.
 */
@PublicApi
public final class GraphBatches {
  private GraphBatches() {}

  /** Reads the edge in one of your records. */
  @FunctionalInterface
  public interface EdgeOf<T> extends Serializable {
    Edge edge(T record);
  }

  /** Reads the edge, the node features or the target in one of your records. */
  @FunctionalInterface
  public interface RecordOf<T> extends Serializable {
    GraphRecord record(T record);
  }

  /**
   * Returns the feed's batches and notes.
   *
   * @param name unique within the job; the feed's state is stored under it
   * @param settings a graph feed's keys as a job file has them, with {@code seed} and {@code
   *     kernels} among them, and without those that concern input and output
   * @throws SettingException naming a wrong key
   */
  public static <T> FeedStreams attach(
      String name, DataStream<T> records, EdgeOf<T> edgeOf, Map<String, ?> settings) {
    return attachRecords(name, records, edgeOf::edge, settings);
  }

  /**
   * Does what {@link #attach} does, for a stream that also has node features or targets. The
   * settings then have {@code node-features} or {@code targets}, without the keys of an input.
   */
  public static <T> FeedStreams attachRecords(
      String name, DataStream<T> records, RecordOf<T> recordOf, Map<String, ?> settings) {
    OptionReader options = new OptionReader(settings);
    GraphFeed feed = GraphOptions.read(FeedOptions.read(name, options, options, false), options);
    LatePolicy late = options.choice("late", LatePolicy.KEEP);
    options.rejectUnknownKeys();
    DataStream<ParsedRecords> parsed =
        // The shuffle gives each subtask of the next operator a watermark, even if a subtask of the
        // user's stream is idle.
        records
            .partitionCustom(
                (Integer hash, int subtasks) -> Math.floorMod(hash, subtasks),
                new PairHash<>(recordOf))
            .transform(
                name + ": read",
                FeedMessages.PARSED_RECORDS,
                new EdgeStreamOperator<>(feed, late, recordOf))
            .uid(name + "/read")
            .setParallelism(records.getParallelism());
    return GraphTopology.attach(
        feed,
        new FeedInput(
            parsed, null, SavedSettings.of(feed.settings(), options), FirstReleaseState.POSSIBLE));
  }

  /** Sends all updates of one node or pair to the same subtask, which keeps them in order. */
  private record PairHash<T>(RecordOf<T> recordOf) implements KeySelector<T, Integer> {
    @Override
    public Integer getKey(T record) {
      return recordOf.record(record).partitionHash();
    }
  }
}
