package io.batchmill.cli.check;

import static org.assertj.core.api.Assertions.assertThat;

import io.batchmill.cli.Call;
import io.batchmill.testing.TestBroker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The check of graph feeds with several inputs. */
class InputsCheckTest {
  private static final String NODES =
      "task: node, node-features: {node: {file: features.jsonl}}, targets: {file: targets.csv}";

  @TempDir Path folder;

  @BeforeEach
  void writeInputs() throws IOException {
    write("edges.csv", "src,dst", "1,2", "2,3");
    write("features.jsonl", "{\"node\": 1, \"features\": [1, 2, 3]}");
    write("targets.csv", "node,label,split", "1,a,train", "2,b,train");
  }

  @Test
  void reportsEachInputAndWarnsOfNothing() throws IOException {
    assertThat(check(NODES))
        .contains(
            "f, input: read as",
            "f, node-features.node: none of the first 1 record",
            "f, targets: none of the first 3 records",
            "0 problems, 0 warnings");
  }

  @Test
  void namesTheInputThatDoesNotFit() throws IOException {
    write("targets.csv", "node,label", "one,a");
    assertThat(check(NODES))
        .containsPattern("PROBLEM +f, targets: none of .* node-ids: dense")
        .contains("no row of targets was accepted");
  }

  @Test
  void findsARowWithAnotherNumberOfFeatures() throws IOException {
    write(
        "features.jsonl",
        "{\"node\": 1, \"features\": [1, 2]}",
        "{\"node\": 2, \"features\": [1]}");
    assertThat(check(NODES))
        .contains("1 row would be rejected when the window closes", "has 1 values", "1 warning.");
  }

  @Test
  void onlyTargetsThatAreCutShortLeaveASplitInDoubt() throws IOException {
    String withSplits = NODES + ", splits: [train, val]";
    write("edges.csv", "src,dst\n" + "1,2\n".repeat(140_000));
    assertThat(check(withSplits)).contains("none of 2 rows names the split val", "1 warning.");

    write("edges.csv", "src,dst", "1,2");
    write("targets.csv", "node,label,split\n" + "1,a,train\n".repeat(140_000) + "2,a,val");
    assertThat(check(withSplits)).contains("0 problems, 0 warnings");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        NODES + " | about 14.0 kB for 600 nodes with 3 features and 500 edges",
        NODES + ", edge-layout: csc | about 13.1 kB for 600 nodes",
        NODES + ", feature-delivery: mirror | about 6.3 kB for 600 nodes with mirrored features",
        "splits: [train, val], negatives: {train: 1, val: 9} | 6,600 nodes and 5,500 edges in val",
        "visibility: before-target, negatives: 9 | 12,000 nodes",
        "visibility: before-target, negatives: 9, share-source: true | 6,600 nodes",
        "task: edge, edge-fields: [features], feature-count: 8 | 1,000 edges with 8 features"
      })
  void estimatesABatch(String keys, String estimate) throws IOException {
    assertThat(check(keys + ", batch-size: 100, fanouts: [5]")).contains(estimate);
  }

  @Test
  @Tag("integration")
  void aMissingTopicOfTargetsStopsOnlyABoundedJob() throws IOException {
    String broker = "-Dkafka.bootstrap.servers=" + TestBroker.bootstrapServers();
    String targets = "window: 1 d, targets: {topic: " + TestBroker.unusedName("targets");
    assertThat(check(targets + "}", broker))
        .contains("the job would go on without it", "0 problems")
        .doesNotContain("no row of targets");
    assertThat(check(targets + ", until: end}", broker))
        .containsPattern("PROBLEM +f, targets: there is no topic");
  }

  private void write(String file, String... lines) throws IOException {
    Files.write(folder.resolve(file), List.of(lines));
  }

  private String check(String keys, String... flags) throws IOException {
    write(
        "job.yaml",
        "feeds: {f: {kind: graph, input: {file: edges.csv}, output: {dir: out}, " + keys + "}}");
    Call call =
        Call.of(
            Stream.concat(Stream.of("check", folder.resolve("job.yaml")), Stream.of(flags))
                .toArray());
    return call.out() + call.err();
  }
}
