package io.batchmill.cli.audit;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.batchmill.cli.audit.SimulatedJob.Row;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Audits what a job would write if it misread one row or key of a feed with tasks and features. */
class TaskAuditTest {
  private static final String COMMON =
      """
      'window': '10 ms', 'visibility': 'before-target', 'history': '50 ms', 'fanouts': [-1], \
      'edge-fields': ['features'], 'node-features': {'node': {}}, 'targets': {},\
      """;

  private static final Map<String, String> KEYS =
      Map.of(
          "node", "'task': 'node', 'split-times': {'val': 100}",
          "mirror", "'task': 'node', 'feature-delivery': 'mirror'",
          "link", "'splits': ['train', 'val'], 'negatives': {'train': 1, 'val': 9}");

  private static final String GRAPH =
      """
      input {'src': 2, 'dst': 1, 'time': 1, 'features': [21], 'id': 7}
      input {'src': 3, 'dst': 1, 'time': 12, 'features': [31]}
      input {'src': 1, 'dst': 4, 'time': 13, 'features': [14]}
      input {'src': 5, 'dst': 6, 'time': 14, 'features': [56]}
      input {'src': 4, 'dst': 1, 'time': 26, 'features': [41]}
      input {'src': 2, 'dst': 1, 'time': 35, 'op': 'delete'}
      node-features.node {'node': 1, 'time': 2, 'features': [1, 1]}
      node-features.node {'node': 1, 'time': 27, 'features': [9, 9]}
      node-features.node {'node': 3, 'time': 4, 'features': [3, 3]}
      node-features.node {'node': 3, 'time': 5, 'features': [3]}
      """;

  private static final String NODE_TARGETS =
      """
      targets {'node': 1, 'label': 'fraud', 'as-of': 25, 'time': 60}
      targets {'node': 4, 'label': 'honest', 'as-of': 61, 'time': 61}
      targets {'node': 6, 'label': 'honest', 'time': 62}
      """;

  private static final String LINK_TARGETS =
      """
      targets {'src': 1, 'dst': 2, 'as-of': 25, 'time': 60, 'split': 'val', 'label': 1}
      targets {'src': 1, 'dst': 3, 'time': 41, 'split': 'train'}
      """;

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      node   | 'time': 27       | 'time': 24        | has the features from node-features.node.jsonl:8, which are later
      mirror | 'time': 27       | 'time': 24        | has the features from node-features.node.jsonl:8, which are later
      node   | 'time': 27       | 'time': 99        | has the features from node-features.node.jsonl:7, which were replaced
      node   | 'time': 2,       | 'time': 25,       | has no features; the row that holds then is at node-features.node.jsonl:7
      node   | [3, 3]           | [3, 4]            | has features that no row gives it
      node   | [31]             | [32]              | from '3' to '1', which has other features in the input
      node   | 'fraud'          | 'honest'          | (node '1', label 'honest', id 11, as of 1970-01-01T00:00:00.025Z) is not among
      node   | 'as-of': 25      | 'as-of': 60       | is not among the input's targets
      node   | 'time': 35       | 'time': 15        | lacks the visible edge from '2' to '1' (added at input.jsonl:1)
      node   | 'time': 26       | 'time': 24        | from '4' to '1', which is later than visibility allows
      node   | 'val': 100       | 'val': 62         | with a time in this split
      node   | 'task'           | 'look-back': '20 ms', 'task' | lacks the visible edge
      node   | 'task'           | 'retention': '15 ms', 'task' | lacks the visible edge
      mirror | 'time': 4,       | 'time': 3,        | mirrored features: a change of node 3 is there twice, has the wrong tick, or is no row
      link   | 'val', 'label': 1 | 'val', 'label': 0 | label '0'
      link   | 'val': 9         | 'val': 1          | has 1 of 9 negatives
      link   | 'train': 1       | 'train': 2        | belongs to no target
      link   | 'splits'         | 'exclude': 'none', 'splits' | joins the ends of its subgraph's pair
      link   | 'splits'         | 'negative-check': 'same-time', 'splits' | is a real edge
      link   | 'splits'         | 'negative-strategy': 'popular', 'splits' | could be another
      """)
  void findsWhatAJobHasMisread(String feed, String right, String wrong, String fault)
      throws Exception {
    assertThat(audit(feed, text -> text, text -> text)).containsPattern("^feed: passed");
    assertThat(audit(feed, text -> text.replace(right, wrong), text -> text))
        .startsWith("feed: FAILED")
        .contains(fault);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      node | 'look-back': '20 ms'              | is older than look-back allows
      node | 'retention': '15 ms'              | has expired
      node | 'balance': 'oversample'           | the class 'fraud' had 1 targets where balance asks for 2
      node | 'balance': 'undersample'          | the class 'honest' had 2 targets where balance asks for 1
      link | 'negative-strategy': 'popular'    | so it is not popular
      link | 'negative-strategy': 'historical' | lacks the historical negative '4'
      link | 'negative-check': 'same-time'     | could be another
      link | 'exclude': 'id', 'share-source': true | is not in its own subgraph
      """)
  void findsThatAJobHasIgnoredAKey(String feed, String key, String fault) throws Exception {
    UnaryOperator<String> withKey = text -> text.replace("'fanouts'", key + ", 'fanouts'");
    assertThat(audit(feed, withKey, withKey)).startsWith("feed: passed");
    assertThat(audit(feed, text -> text, withKey)).startsWith("feed: FAILED").contains(fault);
  }

  @Test
  void findsATrainingAddOfAPairThatATargetHoldsOut() throws Exception {
    // These are the batches of a job that holds out nothing, with the same splits.
    UnaryOperator<String> byTime =
        text ->
            text.replace("'splits': ['train', 'val']", "'split-times': {'val': 0}")
                .replace("'train'}", "'val'}");
    assertThat(audit("link", byTime, text -> text.replace("'train'}", "'val'}")))
        .contains("FAILED", "joins a pair that is held out by targets.jsonl:");
  }

  @Test
  void findsDamageToTheMirrorAndToRejections() throws Exception {
    Map<String, Object> keys = keys(COMMON + KEYS.get("mirror"));
    SimulatedJob job = new SimulatedJob(folder, Map.of());
    assertThat(audit("mirror", text -> text, text -> text))
        .contains(
            "node-features.node: read 13, accepted 3, skipped 9, rejected 1",
            "mirrored changes: 3");

    Path mirror = job.output("features.jsonl");
    List<String> changes = Files.readAllLines(mirror);
    Files.write(mirror, changes.stream().filter(line -> !line.contains("\"time\":2,")).toList());
    assertThat(job.audit(keys)).contains("FAILED", "the mirror has no features for it then");
    Files.write(
        mirror,
        changes.stream()
            .map(line -> line.replaceFirst("\"version\":-?\\d+", "\"version\":1"))
            .toList());
    assertThat(job.audit(keys)).contains("FAILED", "its checksum is not");
    Files.write(mirror, changes);

    Path rejected = job.output("rejected.jsonl");
    Files.writeString(rejected, Files.readString(rejected).replace("row 10", "row 9"));
    assertThat(job.audit(keys)).contains("FAILED");
  }

  /** Takes what changes the keys and rows for the job, and for the audit. */
  private String audit(String feed, UnaryOperator<String> ofJob, UnaryOperator<String> ofAudit)
      throws Exception {
    String keys = COMMON + KEYS.get(feed);
    String rows = GRAPH + (feed.equals("link") ? LINK_TARGETS : NODE_TARGETS);
    SimulatedJob job = new SimulatedJob(folder, Map.of());
    job.writeInputs(keys(ofAudit.apply(keys)), rows(ofAudit.apply(rows)));
    job.run(keys(ofJob.apply(keys)), rows(ofJob.apply(rows)));
    return job.audit(keys(ofAudit.apply(keys)));
  }

  private static Map<String, Object> keys(String text) throws IOException {
    return parse("{" + text + "}");
  }

  private static List<Row> rows(String text) throws IOException {
    List<Row> rows = new ArrayList<>();
    for (String line : text.lines().toList()) {
      String[] parts = line.split(" ", 2);
      rows.add(new Row(parts[0], parse(parts[1])));
    }
    return rows;
  }

  private static Map<String, Object> parse(String json) throws IOException {
    return new ObjectMapper().readValue(json.replace('\'', '"'), new TypeReference<>() {});
  }
}
