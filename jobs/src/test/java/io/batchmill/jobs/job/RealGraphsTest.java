package io.batchmill.jobs.job;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.batchmill.model.GraphModel;
import io.batchmill.model.Update;
import io.batchmill.testing.TestJob;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Public graphs as they are, from files, against the model. */
@Tag("integration")
class RealGraphsTest {
  private static final long DAY = 86_400_000;
  private static final Map<String, Object> TRIPLES = Map.of("src", 1, "relation", 2, "dst", 3);
  private static final Map<String, Object> SPLITS = Map.of("train", 0.8, "val", 0.1, "test", 0.1);

  /** The model's reading of a line's cells, given its number. */
  private record Graph(
      String file,
      String separator,
      Map<String, Object> input,
      Map<String, Object> keys,
      BiFunction<String[], Long, Update> update) {}

  private static Update timed(String relation, String[] cells, long line, long window) {
    long time = 1000 * Long.parseLong(cells[3]);
    return new Update(
        time - time % window,
        time,
        line,
        relation,
        number(cells[0]),
        number(cells[1]),
        false,
        null,
        Float.parseFloat(cells[2]));
  }

  private static String number(String cell) {
    return Long.toString(Long.parseLong(cell));
  }

  private static final Map<String, Graph> GRAPHS =
      Map.of(
          "umls",
              new Graph(
                  "umls.tsv",
                  "\t",
                  Map.of("fields", TRIPLES),
                  Map.of(
                      "node-ids",
                      "dense",
                      "fanouts",
                      List.of(8, 4),
                      "negatives",
                      2,
                      "splits",
                      SPLITS,
                      "batch-size",
                      64,
                      "epochs",
                      2),
                  (cells, line) -> Update.add(0, 0, line, cells[1], cells[0], cells[2])),
          "wn18rr",
              new Graph(
                  "wn18rr.tsv",
                  "\t",
                  Map.of("fields", TRIPLES),
                  Map.of(
                      "fanouts",
                      List.of(3, 2),
                      "undirected",
                      true,
                      "negatives",
                      1,
                      "batch-size",
                      2048,
                      "edge-fields",
                      List.of("id")),
                  (cells, line) ->
                      Update.add(0, 0, line, cells[1], number(cells[0]), number(cells[2]))),
          "movies",
              new Graph(
                  "movietweetings.dat",
                  "::",
                  Map.of(
                      "separator",
                      "::",
                      "time-unit",
                      "s",
                      "fields",
                      Map.of("src", 1, "dst", 2, "weight", 3, "time", 4)),
                  Map.of(
                      "relations",
                      Map.of("rates", Map.of("src", "user", "dst", "movie", "reverse", "rated-by")),
                      "fanouts",
                      Map.of("rates", List.of(3, 2), "rated-by", List.of(4, 2)),
                      "negatives",
                      1,
                      "strategy",
                      "weighted",
                      "window",
                      30 * DAY + " ms",
                      "retention",
                      60 * DAY + " ms",
                      "batch-size",
                      4096,
                      "edge-fields",
                      List.of("weight")),
                  (cells, line) -> timed("rates", cells, line, 30 * DAY)),
          "bitcoin",
              new Graph(
                  "bitcoin-otc.csv",
                  ",",
                  Map.of(
                      "time-unit",
                      "s",
                      "fields",
                      Map.of("src", 1, "dst", 2, "weight", 3, "time", 4)),
                  Map.of(
                      "visibility",
                      "before-target",
                      "strategy",
                      "recent",
                      "fanouts",
                      List.of(2, 2),
                      "negatives",
                      1,
                      "window",
                      90 * DAY + " ms",
                      "edge-fields",
                      List.of("id", "weight", "time")),
                  (cells, line) -> timed("edge", cells, line, 90 * DAY)));

  @TempDir static Path folder;

  @BeforeAll
  static void runAtParallelismOneAndThree() throws Exception {
    Map<String, Object> feeds = new TreeMap<>();
    GRAPHS.forEach(
        (name, graph) -> {
          Map<String, Object> input = new HashMap<>(graph.input());
          input.put("file", TestJob.data(graph.file()).toString());
          Map<String, Object> feed = new HashMap<>(graph.keys());
          feed.putAll(Map.of("kind", "graph", "input", input, "output", Map.of("dir", name)));
          feeds.put(name, feed);
        });
    for (String parallelism : List.of("1", "3")) {
      TestJob.run(
          folder.resolve(parallelism),
          new ObjectMapper().writeValueAsString(Map.of("feeds", feeds)),
          "flink.parallelism.default=" + parallelism,
          "flink.execution.checkpointing.interval=1s");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"umls", "wn18rr", "movies", "bitcoin"})
  void theBatchesPassTheModelAndAreTheSameAtAnyParallelism(String name) throws Exception {
    Graph graph = GRAPHS.get(name);
    Path one = folder.resolve("1").resolve(name);
    Path three = folder.resolve("3").resolve(name);
    List<byte[]> batches = new ArrayList<>();
    for (String split : graph.keys().containsKey("splits") ? SPLITS.keySet() : Set.of("train")) {
      List<byte[]> ofSplit = TestJob.batches(one.resolve(split));
      assertThat(TestJob.digests(TestJob.batches(three.resolve(split))))
          .isNotEmpty()
          .isEqualTo(TestJob.digests(ofSplit));
      batches.addAll(ofSplit);
    }
    for (String file : List.of("dictionary.jsonl", "summary.json")) {
      assertThat(three.resolve(file)).hasSameBinaryContentAs(one.resolve(file));
    }
    List<Update> input = new ArrayList<>();
    for (String line : Files.readAllLines(TestJob.data(graph.file()))) {
      input.add(graph.update().apply(line.split(graph.separator(), -1), input.size() + 1L));
    }
    long missing =
        new GraphModel(graph.keys(), input, TestJob.jsonLines(one.resolve("dictionary.jsonl")))
            .check(TestJob.parsed(batches));
    JsonNode summary = GraphModel.json(Files.readString(one.resolve("summary.json")));
    assertThat(summary.get("accepted").asInt()).isEqualTo(input.size());
    assertThat(summary.path("missing_negatives").asLong()).isEqualTo(missing);
  }
}
