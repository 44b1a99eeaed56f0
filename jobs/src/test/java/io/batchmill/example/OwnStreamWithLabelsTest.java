package io.batchmill.example;

import static org.assertj.core.api.Assertions.assertThat;

import io.batchmill.batch.Batch;
import io.batchmill.batch.Safetensors;
import io.batchmill.operators.feed.FeedStreams;
import io.batchmill.operators.graph.Edge;
import io.batchmill.operators.graph.GraphBatches;
import io.batchmill.operators.graph.GraphRecord;
import io.batchmill.operators.graph.NodeFeatures;
import io.batchmill.operators.graph.Target;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Uses the public API alone to join features and a late label to a stream's edges. */
@Tag("integration")
class OwnStreamWithLabelsTest {
  private static GraphRecord recordAt(long second) {
    return switch ((int) second) {
      case 1 -> NodeFeatures.set("node", 1, 10);
      case 2 -> Edge.add(2, 1).withFeatures(0.5f);
      case 3 -> NodeFeatures.set("shop", 1, 99);
      case 6 -> Edge.delete(2, 1);
      case 7 -> NodeFeatures.set("node", 1, 20);
      case 8 -> Edge.add(3, 1).withFeatures(1.5f);
      default -> Target.node(1).withLabel(4).withId(77).withAsOf(Instant.ofEpochSecond(5));
    };
  }

  @Test
  void aLateLabelGetsTheEdgesAndFeaturesOfItsMoment() throws Exception {
    StreamExecutionEnvironment env = StreamExecutionEnvironment.createLocalEnvironment(2);
    FeedStreams feed =
        GraphBatches.attachRecords(
            "fraud",
            env.fromData(1L, 2L, 3L, 6L, 7L, 8L, 50L)
                .assignTimestampsAndWatermarks(
                    WatermarkStrategy.<Long>forMonotonousTimestamps()
                        .withTimestampAssigner((second, unused) -> 1000 * second))
                .setParallelism(1),
            OwnStreamWithLabelsTest::recordAt,
            Map.of(
                "task",
                "node",
                "targets",
                Map.of(),
                "node-features",
                Map.of("node", Map.of()),
                "visibility",
                "before-target",
                "history",
                "1 min",
                "window",
                "2 s",
                "label-ids",
                "as-is",
                "edge-fields",
                List.of("features"),
                "fanouts",
                List.of(5)));
    var notes = feed.notes().collectAsync();

    List<Batch> batches = feed.batches().filter(batch -> !batch.isEnd()).executeAndCollect(10);

    assertThat(batches).hasSize(1);
    Safetensors batch = Safetensors.parse(batches.get(0).bytes());
    assertThat(batch.tensor("n_id").longs()).containsExactly(1, 2);
    assertThat(batch.tensor("x").floats()).containsExactly(10, 0);
    assertThat(batch.tensor("edge_attr").floats()).containsExactly(0.5f);
    assertThat(batch.tensor("y").longs()).containsExactly(4);
    assertThat(batch.tensor("target_id").longs()).containsExactly(77);
    assertThat(notes)
        .toIterable()
        .anyMatch(note -> note.json().contains("no node-features of this type"));
  }
}
