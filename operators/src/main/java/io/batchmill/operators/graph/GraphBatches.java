package io.batchmill.operators.graph;

import io.batchmill.PublicApi;
import io.batchmill.graph.GraphFeed;
import io.batchmill.operators.feed.FeedKeys;
import io.batchmill.operators.feed.FeedStreams;
import io.batchmill.operators.feed.Messages;
import io.batchmill.operators.feed.Origin;
import io.batchmill.operators.feed.SavedSettings;
import io.batchmill.operators.settings.Section;
import io.batchmill.window.Intake;
import io.batchmill.window.Late;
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
    Section section = new Section(settings);
    GraphFeed feed = GraphKeys.read(FeedKeys.read(name, section, section, false), section);
    Late late = section.choice("late", Late.KEEP);
    section.finish();
    DataStream<Intake> intake =
        // Behind a shuffle, the intake has a watermark even where a subtask of the stream is idle.
        records
            .partitionCustom(
                (Integer hash, int subtasks) -> Math.floorMod(hash, subtasks),
                new PairHash<>(edgeOf))
            .transform(name + ": read", Messages.INTAKE, new EdgeIntake<>(feed, late, edgeOf))
            .uid(name + "/read")
            .setParallelism(records.getParallelism());
    return GraphTopology.attach(
        feed, new Origin(intake, null, SavedSettings.of(feed.settings(), section)));
  }

  /** Keeps the updates of one pair of nodes in their order. */
  private record PairHash<T>(EdgeOf<T> edgeOf) implements KeySelector<T, Integer> {
    @Override
    public Integer getKey(T record) {
      return edgeOf.edge(record).pairHash();
    }
  }
}
