package io.batchmill.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.batchmill.batch.Safetensors;
import io.batchmill.batch.Tensor;
import io.batchmill.connectors.reader.BatchReader;
import io.batchmill.testing.BatchTopicWriter;
import io.batchmill.testing.TestBroker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InspectCommandTest {
  @TempDir Path dir;

  @Test
  void readsTheBatchesOfFormatOne() {
    for (String output : List.of("graph/train", "text/train", "labelled/train", "labelled/test")) {
      Call call = Call.of("inspect", "../jobs/src/test/resources/format-1/out/" + output);
      assertThat(call.status()).as(call.err()).isZero();
    }
  }

  @Test
  void describesATypedGraph() throws IOException {
    write(
        "train",
        0,
        batch(
            "kind=graph relation=rates src_type=user dst_type=film node_types=[\"user\",\"film\"]",
            Map.of(
                "n_id", Tensor.of(new int[] {0, 0, 1, 1}, 4),
                "node_type", Tensor.of(new int[] {0, 1, 1, 0}, 4),
                "edge_label_index", Tensor.of(new int[] {0, 0, 1, 2}, 2, 2),
                "edge_label", Tensor.of(new float[] {1, 0}, 2),
                "edge_index", Tensor.of(new int[] {3, 3, 2, 1, 2, 3}, 2, 3),
                "edge_type", Tensor.of(new int[] {0, 0, 1}, 3),
                "num_sampled_edges", Tensor.of(new int[] {2, 1}, 2))));
    dictionary("node:user", "ann", "bob");
    dictionary("node:film", "Up", "Heat");
    dictionary("relation", "rates", "rated-by");
    Files.writeString(dir.resolve("summary.json"), "{\"read\":1200,\"rejected\":3}");

    assertThat(Call.of("inspect", dir).out())
        .contains(
            "f (graph): train step 0, epoch 0, whole input",
            """
              1 target of 'rates': user:ann -> film:Up
              1 negative: user:ann -> film:Heat
              hop 1: 2 edges
                film:Up <- user:bob (rates)
                film:Heat <- user:bob (rates)
              hop 2: 1 edge
                user:bob <- film:Heat (rated-by)
            """,
            "(complete)",
            "1 target, 1 negative, 4 sampled nodes, 3 sampled edges",
            "Counts: read 1,200, rejected 3");
  }

  @Test
  void describesAGraphInTheCscLayout() throws IOException {
    write(
        "train",
        0,
        batch(
            "format=1-csc kind=graph relation=edge src_type=node dst_type=node",
            Map.of(
                "n_id", Tensor.of(new int[] {7, 8, 9}, 3),
                "edge_label_index", Tensor.of(new int[] {0, 1}, 2, 1),
                "edge_label", Tensor.of(new float[] {1}, 1),
                "edge_row", Tensor.of(new int[] {2}, 1),
                "edge_count", Tensor.of(new int[] {0, 1}, 2),
                "num_sampled_edges", Tensor.of(new int[] {1}, 1))));

    assertThat(Call.of("inspect", dir).out()).contains("edge_count", "8 <- 9", "1 sampled edge");
  }

  @Test
  void describesNodeTargetsWithLabelsAndFeatures() throws IOException {
    write(
        "train",
        0,
        batch(
            "kind=graph task=node target_type=film batch_size=2 node_types=[\"user\",\"film\"]",
            Map.of(
                "n_id", Tensor.of(new int[] {1, 0, 0}, 3),
                "node_type", Tensor.of(new int[] {1, 1, 0}, 3),
                "y", Tensor.of(new int[] {1, 1}, 2),
                "target_id", Tensor.of(new int[] {7, 8}, 2),
                "target_time", Tensor.of(new int[] {1000, 2000}, 2),
                "x.film", Tensor.of(new float[] {0, 0, 1.5f, 2}, 2, 2),
                "x_known.film", Tensor.of(new int[] {0, 1}, 2))));
    dictionary("node:film", "Up", "Heat");
    dictionary("label", "comedy", "crime");

    assertThat(Call.of("inspect", dir).out())
        .contains(
            """
            2 targets of 'film': crime 2 (100.0%)
              film:Heat: crime, id 7, as of 1970-01-01T00:00:01Z
              film:Up: crime, id 8, as of 1970-01-01T00:00:02Z
            x.film: 2 features for 1 of 2 nodes
              film:Heat: none
              film:Up: [1.5, 2.0]
          """,
            "features for 50.0% of the nodes", "classes: crime 2");
  }

  @Test
  void tellsEdgeLabelsAndGivenNegativesFromDrawnOnes() throws IOException {
    Map<String, Tensor> pairs =
        new HashMap<>(
            Map.of(
                "n_id", Tensor.of(new int[] {4, 5, 6}, 3),
                "edge_label_index", Tensor.of(new int[] {0, 0, 0, 1, 2, 2}, 2, 3),
                "target_id", Tensor.of(new int[] {7, 8}, 2),
                "edge_label", Tensor.of(new float[] {0, 1, 0}, 3),
                "x_known_bits", Tensor.of(new int[] {5}, 1)));
    String mirrored = "kind=graph relation=edge feature_mirror={\"widths\":{\"node\":9}}";
    write("train", 0, batch(mirrored, pairs));
    pairs.put("target_id", Tensor.of(new int[] {7, 8, 9}, 3));
    pairs.put("edge_label_attr", Tensor.of(new float[] {3, 4, 5}, 3, 1));
    write("val", 0, batch(mirrored + " task=edge", pairs));
    pairs.remove("edge_label");
    write("test", 0, batch(mirrored, pairs));

    assertThat(Call.of("inspect", dir).out())
        .contains(
            "2 targets of 'edge', with 1 given negative",
            "4 -> 5: no link, id 7",
            "1 negative: 4 -> 6",
            "mirrored features (9 per node) for 2 of 3 nodes",
            "4 -> 6: 1.0, id 8, features [4.0]",
            "labels: from 0.0 to 1.0",
            "3 targets, 0 negatives");
  }

  @Test
  void givesEachSplitsClassRatios() throws IOException {
    write("train", 0, labelled(0, 1, 1));
    write("train", 1, labelled(1));
    write("val", 0, labelled(0));
    dictionary("label", "spam", "\u001bham");
    Files.writeString(
        dir.resolve("dictionary.jsonl"), "{\"space\":\"la", StandardOpenOption.APPEND);

    assertThat(Call.of("inspect", dir, "--show", 0).out())
        .containsSubsequence(
            "train (so far)",
            "2 batches",
            "classes: \\x1bham 3 (75.0%), spam 1 (25.0%)",
            "val (so far)",
            "classes: spam 1 (100.0%)",
            "no summary.json")
        .doesNotContain("step");
    assertThat(Call.of("inspect", dir.resolve("val")).out())
        .contains("a: spam [0.5, 1.5]")
        .doesNotContain("ham");
  }

  @Test
  void namesADamagedBatch() throws IOException {
    write("train", 0, labelled(0));
    write("train", 1, Arrays.copyOf(labelled(0), 20));
    Call call = Call.of("inspect", dir);
    assertThat(call.status()).isEqualTo(1);
    assertThat(call.err()).contains("step 1 of " + dir.resolve("train"), "not a safetensors");
  }

  @Test
  @Tag("integration")
  void decodesBothTextLayoutsFromTheTopicsOfARunningJob() {
    String base = TestBroker.unusedName("stories");
    try (BatchTopicWriter dictionary = new BatchTopicWriter(base + "-dictionary");
        BatchTopicWriter rejected = new BatchTopicWriter(base + "-rejected");
        BatchTopicWriter train = new BatchTopicWriter(base + "-train")) {
      dictionary.send(0, "the", entry("token", "the", 2));
      dictionary.send(0, "mill", entry("token", "mill", 3));
      rejected.send(0, null, "{}");
      rejected.send(0, null, "{", "part=0", "parts=2");
      rejected.send(0, null, "}", "part=1", "parts=2");
      train.send(0, "0", text("NT", new int[] {2, 3, 9, 3, 0, 0}, 2, 3));
      train.send(0, "1", text("TN", new int[] {2, 3, 3, 0, 9, 0}, 3, 2));
    }
    String rows = "  2 rows of width 3, 33.3% padding\n    the mill 9\n    mill\n";
    for (String topic : List.of(base, base + "-train")) {
      assertThat(inspectTopic(topic).out())
          .containsSubsequence(
              rows,
              rows,
              base + "-train (so far)",
              "4 rows, 8 tokens, 33.3% padding",
              "rejected 2;");
    }
    assertThat(inspectTopic(base + "-rejected").err()).contains("is not a batch");
    assertThat(inspectTopic(base + "-absent"))
        .isEqualTo(
            new Call(
                2,
                "",
                "error: there is no topic " + base + "-absent, or the user lacks Read on it\n"));
  }

  @Test
  void showsWhatIsLeftOfAFolder() throws IOException {
    write("train", 3, labelled(0));
    write("train", 4, labelled(1));
    assertThat(Call.of("inspect", dir).out())
        .contains("(so far)", "the oldest one left is step 3", "2 batches");
    Files.writeString(dir.resolve("summary.json"), "{}");
    assertThat(Call.of("inspect", dir).out()).contains("(complete)", "2 batches");

    write("train", 6, labelled(1));
    assertThat(Call.of("inspect", dir).err()).contains("step 5 is missing");
    Files.delete(dir.resolve("summary.json"));
    assertThat(Call.of("inspect", dir).err()).contains("step 5 is missing");
  }

  @Test
  @Tag("integration")
  void showsWhatIsLeftOfATopic() throws Exception {
    String topic = TestBroker.newTopic("expiring", 2);
    byte[] batch = labelled(0);
    try (BatchTopicWriter writer = new BatchTopicWriter(topic)) {
      for (int step = 0; step < 10; step++) {
        String key = String.valueOf(step);
        writer.send(step % 2, key, Arrays.copyOf(batch, 9), "part=0", "parts=2");
        writer.send(step % 2, key, Arrays.copyOfRange(batch, 9, batch.length), "part=1", "parts=2");
      }
    }
    expire(topic, 0, 3);
    expire(topic, 1, 6);
    assertThat(inspectTopic(topic).out())
        .as("steps 4, 6, 7, 8 and 9")
        .contains("(so far)", "the oldest one left is step 4", "5 batches");
    try (BatchReader strict = BatchReader.ofTopic(TestBroker.kafka(), topic)) {
      assertThatThrownBy(() -> strict.next(Duration.ofMinutes(1))).hasMessageContaining("missing");
    }

    expire(topic, 0, 10);
    assertThat(inspectTopic(topic).out()).contains("left is step 7", "2 batches");

    expire(topic, 1, 10);
    assertThat(inspectTopic(topic).out()).contains("(so far)", "none is left");
    try (BatchTopicWriter writer = new BatchTopicWriter(topic)) {
      writer.send(0, null, "", "end=10");
      writer.send(1, null, "", "end=10");
    }
    assertThat(inspectTopic(topic).out()).contains("(complete)", "none is left");
  }

  private static void expire(String topic, int partition, long records) throws Exception {
    try (Admin admin = Admin.create(new HashMap<>(TestBroker.kafka()))) {
      admin
          .deleteRecords(
              Map.of(new TopicPartition(topic, partition), RecordsToDelete.beforeOffset(records)))
          .all()
          .get();
    }
  }

  private static Call inspectTopic(String topic) {
    return Call.of(
        "inspect",
        "--topic",
        topic,
        "--show",
        2,
        "--bootstrap-server",
        TestBroker.bootstrapServers());
  }

  private static byte[] text(String layout, int[] ids, int... shape) {
    int[] mask = Arrays.stream(ids).map(Integer::signum).toArray();
    return batch(
        "kind=text dictionary_sizes={\"token\":2} layout=" + layout,
        Map.of("input_ids", Tensor.of(ids, shape), "attention_mask", Tensor.of(mask, shape)));
  }

  private static byte[] labelled(int... labels) {
    float[] features = {0.5f, 1.5f, 2, 3, 4, 5};
    return batch(
        "kind=labelled ids=[\"a\",\"b\",\"c\"]",
        Map.of("y", Tensor.of(labels, labels.length), "x", Tensor.of(features, labels.length, 2)));
  }

  private static byte[] batch(String pairs, Map<String, Tensor> tensors) {
    String all = "feed=f split=train step=0 epoch=0 window_start=0 window_end=0 " + pairs;
    Map<String, String> metadata =
        Arrays.stream(all.split(" "))
            .map(pair -> pair.split("="))
            .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
    return new Safetensors(metadata, tensors).toBytes();
  }

  private void write(String split, int step, byte[] batch) throws IOException {
    Path folder = Files.createDirectories(dir.resolve(split));
    Files.write(folder.resolve("00000000" + step + ".safetensors"), batch);
  }

  private void dictionary(String space, String... keys) throws IOException {
    Files.write(
        dir.resolve("dictionary.jsonl"),
        IntStream.range(0, keys.length).mapToObj(id -> entry(space, keys[id], id)).toList(),
        StandardOpenOption.CREATE,
        StandardOpenOption.APPEND);
  }

  private static String entry(String space, String key, int id) {
    return JsonNodeFactory.instance
        .objectNode()
        .put("space", space)
        .put("key", key)
        .put("id", id)
        .toString();
  }
}
