package io.batchmill.jobs.job;

import static org.assertj.core.api.Assertions.assertThat;

import io.batchmill.batch.Safetensors;
import io.batchmill.connectors.reader.BatchReader;
import io.batchmill.testing.TestBroker;
import io.batchmill.testing.TestJob;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Feeds whose edges, features and targets come from files and topics side by side. */
@Tag("integration")
class SeveralInputsTest {
  private static final String KEYS =
      "kind: graph, task: node, window: 100 ms, visibility: before-target, history: 1 s, fanouts: [-1], shuffle: false, node-ids: dense";

  @TempDir Path folder;

  private static String topic(String... records) throws Exception {
    String topic = TestBroker.newTopic("rows", 2);
    send(topic, records);
    return topic;
  }

  private static void send(String topic, String... records) throws Exception {
    TestJob.send(
        IntStream.range(0, records.length)
            .mapToObj(i -> TestJob.record(topic, i % 2, null, records[i].replace('\'', '"')))
            .toList());
  }

  private static String[] rows(IntFunction<String> row) {
    return IntStream.range(0, 200).mapToObj(row).toArray(String[]::new);
  }

  private List<String> digests(String feed) {
    return TestJob.digests(
        TestJob.parsed(TestJob.batches(folder.resolve(feed).resolve("train"))).stream()
            .map(batch -> new Safetensors(Map.of(), batch.tensors()).toBytes())
            .toList());
  }

  @Test
  void filesAndTopicsGiveTheSameBatchesInAnyMix() throws Exception {
    Map<String, String[]> inputs =
        Map.of(
            "edges",
                rows(
                    i -> "{'src':'n%d','dst':'n%d','time':%d}".formatted(i % 13, i * 5 % 7, 9 * i)),
            "features",
                rows(
                    i ->
                        "{'node':'n%d','features':[%d,1],'time':%d}"
                            .formatted(i % 11, i, 9 * i + 1)),
            "targets",
                rows(
                    i ->
                        "{'node':'n%d','label':'c%d','id':%d,'as_of':%d,'time':%d}"
                            .formatted(i % 7, i % 3, i, 5 * i, 9 * i + 2)));
    Map<String, String> files = new HashMap<>();
    Map<String, String> topics = new HashMap<>();
    for (String name : inputs.keySet()) {
      Files.writeString(
          folder.resolve(name + ".jsonl"), String.join("\n", inputs.get(name)).replace('\'', '"'));
      files.put(name, "{file: " + name + ".jsonl}");
      topics.put(name, "{until: end, topic: " + topic(inputs.get(name)) + "}");
    }
    String feed =
        "  %s: {"
            + KEYS
            + ", input: %s, node-features: {node: %s}, targets: %s, output: {dir: %1$s}}\n";

    Map<String, Object> counts =
        TestJob.run(
            folder,
            "feeds:\n"
                + feed.formatted(
                    "files", files.get("edges"), files.get("features"), files.get("targets"))
                + feed.formatted(
                    "mixed", topics.get("edges"), files.get("features"), topics.get("targets"))
                + feed.formatted(
                    "others", files.get("edges"), topics.get("features"), files.get("targets")),
            "flink.parallelism.default=2");

    assertThat(digests("files"))
        .hasSize(18)
        .isEqualTo(digests("mixed"))
        .isEqualTo(digests("others"));
    assertThat(counts)
        .containsEntry("mixed/accepted", 600L)
        .containsEntry("mixed/target_rows", 200L)
        .containsEntry("mixed/feature_rows", 200L);
  }

  @Test
  void aSilentTopicOfFeaturesNeitherStallsTheFeedNorGivesAWrongValue() throws Exception {
    Files.writeString(folder.resolve("edges.csv"), "src,dst,time\nb,a,10\n");
    String features = topic("{'node':'a','features':[1],'time':20}");
    String targets = topic("{'node':'a','label':'x','time':500}");
    String out = TestBroker.unusedName("out");
    String feed =
        "  %s: {"
            + KEYS
            + ", idle: 300 ms, input: {file: edges.csv}, node-features: {node: {topic: "
            + features
            + "}}, targets: {topic: "
            + targets
            + "}, %s}\n";
    String job =
        "feeds:\n"
            + feed.formatted("inline", "output: {topic: " + out + "}")
            + feed.formatted("mirror", "feature-delivery: mirror, output: {topic: " + out + "m}");
    try (LocalRun run = TestJob.start(folder, job);
        BatchReader batches = BatchReader.ofTopic(TestBroker.kafka(), out);
        BatchReader mirrored = BatchReader.ofTopic(TestBroker.kafka(), out + "m")) {
      assertThat(next(batches).tensor("x").floats()).containsExactly(1, 0);
      assertThat(next(mirrored).tensors()).containsKey("x_known_bits");

      // All three are late. The last to arrive is the oldest, and must not replace the others.
      send(
          features,
          "{'node':'a','features':[3],'time':300}",
          "{'node':'a','features':[9,9],'time':310}",
          "{'node':'a','features':[2],'time':200}");
      send(
          targets,
          "{'node':'a','label':'x','as-of':250,'time':900}",
          "{'node':'a','label':'x','time':901}");

      List<Float> seen = new ArrayList<>();
      while (seen.size() < 2) {
        Safetensors batch = next(batches);
        for (int target = 0; target < batch.tensor("y").size(); target++) {
          seen.add(batch.tensor("x").floats()[target]);
        }
      }
      assertThat(seen).containsExactlyInAnyOrder(2f, 3f);
      assertThat(run.result()).isNotDone();
      next(mirrored);
    }
    assertThat(TestJob.jsonRecords(out + "-rejected"))
        .singleElement()
        .asString()
        .contains(
            "node-features.node: 'features' has 2 values, but the first row with features has 1");
    assertThat(TestJob.jsonRecords(out + "m-features"))
        .map(change -> change.get("time").asLong())
        .containsExactly(20L, 200L, 300L);
  }

  private static Safetensors next(BatchReader batches) {
    return Safetensors.parse(batches.next(Duration.ofMinutes(1)).orElseThrow());
  }
}
