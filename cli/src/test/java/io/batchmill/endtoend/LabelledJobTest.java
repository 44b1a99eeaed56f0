package io.batchmill.endtoend;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.batchmill.batch.Safetensors;
import io.batchmill.cli.Call;
import io.batchmill.testing.TestJob;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Labelled feeds on a real cluster, from files as they were published. */
@Tag("integration")
class LabelledJobTest {
  private static final List<String> SPLITS = List.of("train", "val", "test");
  private static final String JOB =
      """
      seed: 7
      feeds:
        ecoli:
          kind: labelled
          input: {file: '%s', fields: {id: 1, features: [2, 3, 4, 5, 6, 7, 8], label: 9}}
          output: {dir: ecoli}
          splits: {train: 0.8, val: 0.1, test: 0.1}
          balance: oversample
          batch-size: 32
        mammography:
          kind: labelled
          input: {file: '%s', fields: {features: [1, 2, 3, 4, 5, 6], label: 7}}
          output: {dir: mammography}
          label-type: integer
          splits: {train: 0.7, val: 0.2, test: 0.1}
          balance: undersample
          epochs: 2
        untidy:
          kind: labelled
          input: {file: ../untidy.jsonl}
          output: {dir: untidy}
          drop-labels: [unsure]
          balance: off
          shuffle: false
      """;

  @TempDir Path dir;

  @Test
  void makesTheSameStratifiedBatchesAtAnyParallelism() throws Exception {
    Files.writeString(
        dir.resolve("untidy.jsonl"),
        """
        {"label": "a.b <host>", "features": [1]}
        {"label": "read", "features": [1, 2], "payload": {"slide": "é.svs", "at": [3, 4]}}
        {"label": "unsure", "features": [3, 4]}
        {"label": "a.b <host>", "features": [5, 6], "id": "x"}
        {"features": [7, 8]}
        """);
    String job = JOB.formatted(TestJob.data("ecoli.data"), TestJob.data("mammography.csv"));
    TestJob.run(dir.resolve("one"), job, "flink.parallelism.default=1");
    TestJob.run(dir.resolve("three"), job, "flink.parallelism.default=3");

    for (String feed : List.of("ecoli", "mammography")) {
      for (String split : SPLITS) {
        assertThat(TestJob.digests(TestJob.batches(dir.resolve("three/" + feed + "/" + split))))
            .isNotEmpty()
            .isEqualTo(TestJob.digests(TestJob.batches(dir.resolve("one/" + feed + "/" + split))));
      }
      assertThat(summary("three/" + feed)).isEqualTo(summary("one/" + feed));
    }
    checkEcoli();
    checkMammography();
    checkUntidy();
  }

  private void checkEcoli() throws IOException {
    Map<String, String[]> lines = new HashMap<>();
    Files.readAllLines(TestJob.data("ecoli.data"))
        .forEach(line -> lines.put(line.split(" +", -1)[0], line.split(" +", -1)));
    List<JsonNode> dictionary = TestJob.jsonLines(dir.resolve("three/ecoli/dictionary.jsonl"));
    Map<String, String> splitOfId = new HashMap<>();
    for (String split : SPLITS) {
      for (Safetensors batch : batches("ecoli/" + split)) {
        JsonNode ids = new ObjectMapper().readTree(batch.metadata("ids"));
        assertThat(batch.tensor("x").shape()).containsExactly(ids.size(), 7);
        for (int row = 0; row < ids.size(); row++) {
          String[] cells = lines.get(ids.get(row).asText());
          assertThat(splitOfId.put(cells[0], split)).isIn(null, split);
          assertThat(dictionary.get((int) batch.tensor("y").integer(row)).get("key").asText())
              .isEqualTo(cells[8]);
          for (int feature = 0; feature < 7; feature++) {
            assertThat(batch.tensor("x").floats()[7 * row + feature])
                .isEqualTo(Float.parseFloat(cells[1 + feature]));
          }
        }
      }
    }
    assertThat(splitOfId).hasSize(336);
    JsonNode counts = summary("three/ecoli").get("class_counts");
    Map.of("cp", 143, "im", 77, "pp", 52, "imU", 35, "om", 20, "omL", 5, "imS", 2, "imL", 2)
        .forEach(
            (label, total) -> {
              for (String split : SPLITS) {
                int count = counts.get(split).path(label).asInt();
                assertThat(Math.abs(10 * count - total * (split.equals("train") ? 8 : 1)))
                    .isLessThan(10);
                assertThat(splitOfId.keySet())
                    .filteredOn(
                        id -> splitOfId.get(id).equals(split) && lines.get(id)[8].equals(label))
                    .hasSize(count);
              }
            });
    int largest = counts.at("/train/cp").asInt();
    assertThat(Call.of("inspect", dir.resolve("three/ecoli")).out())
        .contains("cp " + largest + " (12.5%)", "imL " + largest + " (12.5%)", "accepted 336");
  }

  private void checkMammography() throws IOException {
    JsonNode summary = summary("three/mammography");
    assertThat(summary.get("accepted").asInt()).isEqualTo(11_183);
    assertThat(SPLITS.stream().map(split -> summary.at("/class_counts/" + split + "/1").asInt()))
        .containsExactly(182, 52, 26);
    assertThat(summary.at("/class_ratios/val/1").asDouble()).isBetween(0.0232, 0.0233);
    assertThat(Call.of("inspect", dir.resolve("three/mammography")).out())
        .containsSubsequence(
            "test (complete)", "1 26 (2.3%)", "train (complete)", "-1 364 (50.0%), 1 364 (50.0%)");
  }

  private void checkUntidy() throws IOException {
    Safetensors batch = batches("untidy/train").get(0);
    assertThat(batch.metadata("ids")).isEqualTo("[\"2\",\"x\"]");
    assertThat(batch.metadata("payloads")).isEqualTo("[{\"slide\":\"é.svs\",\"at\":[3,4]},null]");
    JsonNode summary = summary("three/untidy");
    assertThat(
            Stream.of("read", "accepted", "skipped", "rejected")
                .map(name -> summary.get(name).asInt()))
        .containsExactly(5, 2, 1, 2);
    assertThat(summary.get("class_counts"))
        .hasToString("{\"train\":{\"a.b <host>\":1,\"read\":1}}");
    assertThat(TestJob.jsonLines(dir.resolve("three/untidy/rejected.jsonl")))
        .extracting(note -> note.get("reason").asText().split(";", -1)[0])
        .containsExactlyInAnyOrder(
            "no 'label' field", "'features' has 1 values, but the feed's first samples have 2");
  }

  private List<Safetensors> batches(String split) {
    return TestJob.parsed(TestJob.batches(dir.resolve("three/" + split)));
  }

  private JsonNode summary(String feed) throws IOException {
    return new ObjectMapper().readTree(dir.resolve(feed + "/summary.json").toFile());
  }
}
