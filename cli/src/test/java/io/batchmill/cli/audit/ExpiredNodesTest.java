package io.batchmill.cli.audit;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.batchmill.batch.Note;
import io.batchmill.batch.Safetensors;
import io.batchmill.cli.Call;
import io.batchmill.graph.GraphOptions;
import io.batchmill.input.TextFields;
import io.batchmill.testing.InMemoryFeed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Audits batches that were drawn with nodes that expire, or without, as if it were the other. */
class ExpiredNodesTest {
  @TempDir Path folder;

  /** An update is {@code time:src>dst}, or a delete with {@code x}. Windows have 10 ms. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          window        | 10 ms | 1:1>2 21:3>4                | that has expired
          window        | 12 ms | 8:1>2 21:3>4                |
          window        | 11 ms | 8:1>2 21:3>4                | that has expired
          window        | 10 ms | 1:1>2 21:3>4 25:1>2         |
          window        | 10 ms | 1:1>2 21:3>4 35:1>2         | that has expired
          window        | 1 s   | 1:1>2 11:3>4 15:1x2         | that has expired
          before-window | 1 s   | 1:1>2 11:3>4 15:1x2         | that has expired
          before-target | 1 s   | 1:1>2 11:1x2 15:3>4         |
          before-target | 1 s   | 1:1>2 11:1x2 21:3>4         | that has expired
          before-target | 10 ms | 1:1>2 21:3>4 25:1>2         | returns after the pair's time
          before-target | 10 ms | 1:1>2 21:1>2 25:3>4         |
          before-target | 10 ms | 1:1>2 11:1>2 21:3>4 25:1>2  |
          before-target | 1 s   | 1:1>2 11:1x2 21:3>4 25:1>2  | returns after the pair's time
          """)
  void aNodeIsANegativeOnlyWhileItHasAnEdge(
      String visibility, String retention, String updates, String fault) throws IOException {
    publish(keys(visibility, retention), updates);
    assertThat(audit(keys(visibility, retention))).doesNotContain("FAILED").contains("passed");
    assertThat(audit(keys(visibility, "forever")))
        .contains(fault == null ? "passed" : "could be another");

    publish(keys(visibility, "forever"), updates);
    assertThat(audit(keys(visibility, retention)))
        .contains(fault == null ? List.of("passed") : List.of("FAILED", fault, "first release"));
  }

  private static Map<String, Object> keys(String visibility, String retention) {
    return new HashMap<>(
        Map.of(
            "window", "10 ms", "negatives", 5, "visibility", visibility, "retention", retention));
  }

  private void publish(Map<String, Object> keys, String updates) throws IOException {
    InMemoryFeed feed = new InMemoryFeed(InMemoryFeed.read(keys, GraphOptions::read), 1);
    List<String> lines = new ArrayList<>(List.of("time,src,dst,op"));
    for (String update : updates.split(" ", -1)) {
      String[] parts = update.split("[:>x]", -1);
      String op = update.contains("x") ? "delete" : "add";
      lines.add(String.join(",", parts) + "," + op);
      feed.add(
          Long.parseLong(parts[0]),
          new TextFields(Map.of("src", parts[1], "dst", parts[2], "op", op)));
    }
    Files.write(folder.resolve("edges.csv"), lines);
    Path train = Files.createDirectories(folder.resolve("out/train"));
    int step = 0;
    for (Safetensors batch : feed.finish()) {
      Files.write(train.resolve("%09d.safetensors".formatted(step++)), batch.toBytes());
    }
    Files.write(folder.resolve("out/dictionary.jsonl"), feed.notes(Note.Kind.DICTIONARY));
  }

  private String audit(Map<String, Object> feed) throws IOException {
    feed.putAll(
        Map.of(
            "kind", "graph", "input", Map.of("file", "edges.csv"), "output", Map.of("dir", "out")));
    String job = new ObjectMapper().writeValueAsString(Map.of("feeds", Map.of("feed", feed)));
    return Call.of("audit", Files.writeString(folder.resolve("job.yaml"), job)).out();
  }
}
