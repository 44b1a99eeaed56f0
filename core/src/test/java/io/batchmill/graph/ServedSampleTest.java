package io.batchmill.graph;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.batchmill.adjacency.SegmentFiles;
import io.batchmill.batch.Note;
import io.batchmill.batch.Safetensors;
import io.batchmill.counts.Counts;
import io.batchmill.dictionary.PublishedIds;
import io.batchmill.feed.InputDefinition;
import io.batchmill.graph.TaskHistory.Kind;
import io.batchmill.graph.TaskHistory.Row;
import io.batchmill.ingest.ParsedRecordsBuilder;
import io.batchmill.input.Rejection;
import io.batchmill.model.GraphModel;
import io.batchmill.serving.LiveGraph;
import io.batchmill.serving.RequestSampler;
import io.batchmill.serving.SampleRequest;
import io.batchmill.state.HeapKeyValueState;
import io.batchmill.state.StateStore;
import io.batchmill.testing.InMemoryFeed;
import io.batchmill.window.LatePolicy;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A server's answer must be the job's batch for the same targets, time and graph. */
class ServedSampleTest {
  @TempDir Path folder;

  static LongStream seeds() {
    return LongStream.range(0, 60).filter(seed -> new TaskHistory(seed).separate);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void anAnswerEqualsTheBatchOfTheJob(long seed) throws Rejection {
    TaskHistory job = new TaskHistory(seed);
    List.of("splits", "split-times", "negatives", "share-source").forEach(job.keys::remove);
    job.keys.putAll(
        Map.of(
            "shuffle",
            false,
            "node-ids",
            seed % 2 == 0 ? "dense" : "as-is",
            "visibility",
            job.isTemporal() ? "before-target" : "window"));
    job.keys.put("edge-layout", seed % 3 == 0 ? "csc" : "coo");
    GraphFeed feed = InMemoryFeed.read(job.keys, GraphOptions::read);
    List<Row> rows =
        job.rows.stream().filter(row -> row.kind() != Kind.TARGET && row.tick() < 240).toList();
    Long asOf = job.isTemporal() ? Long.valueOf(235 - job.history) : null;
    InMemoryFeed run = new InMemoryFeed(feed, 1);
    rows.forEach(row -> run.add(job.inputOf(row), row.tick(), row.time(), row));
    long dst = job.twoTypes ? 103 : 3;
    for (long src : List.of(1L, 2L)) {
      Row target =
          new Row(
              0,
              Kind.TARGET,
              231,
              239,
              job.twoTypes ? "rates" : "edge",
              src,
              dst,
              null,
              asOf,
              1,
              "train");
      run.add(job.inputOf(target), target.tick(), target.time(), target);
    }
    Safetensors expected = run.finish().get(0);

    try (LiveGraph graph =
        follow(job, feed, rows, run.notes(Note.Kind.DICTIONARY), new Random(seed))) {
      Safetensors answer =
          Safetensors.parse(
              new RequestSampler(graph)
                  .sample(
                      new SampleRequest(
                          List.of("1", "2"),
                          job.task.equals("node") ? List.of() : List.of("3", "3"),
                          null,
                          null,
                          asOf == null ? null : asOf.toString(),
                          0))
                  .bytes());

      Set<String> names = new HashSet<>(expected.tensors().keySet());
      names.removeAll(List.of("y", "edge_label"));
      assertThat(answer.tensors())
          .containsKeys(names.toArray(String[]::new))
          .hasSize(names.size() + 1);
      names.removeAll(List.of("target_id", "edge_label_attr"));
      assertThat(names)
          .allSatisfy(
              name ->
                  assertThat(bytes(answer, name))
                      .as("%s of %s", name, job.keys)
                      .isEqualTo(bytes(expected, name)));
    }
  }

  private static byte[] bytes(Safetensors batch, String tensor) {
    return new Safetensors(Map.of(), Map.of(tensor, batch.tensor(tensor))).toBytes();
  }

  /** Adds the rows with restarts in between. Dense ids may come only after a third of them. */
  private LiveGraph follow(
      TaskHistory job, GraphFeed feed, List<Row> rows, List<String> dictionary, Random random)
      throws Rejection {
    Map<String, HeapKeyValueState> state = new HashMap<>();
    PublishedIds ids = new PublishedIds(feed.idSpaces());
    Supplier<LiveGraph> open =
        () ->
            new LiveGraph(
                feed,
                ids,
                name ->
                    new StateStore(state.computeIfAbsent(name, unused -> new HeapKeyValueState())),
                new SegmentFiles(folder, 12, 16));
    LiveGraph graph = open.get();
    for (int i = 0; i < rows.size(); i++) {
      Row row = rows.get(i);
      InputDefinition input = feed.inputs().get(job.inputOf(row));
      ParsedRecordsBuilder parsed = new ParsedRecordsBuilder(feed, input, LatePolicy.KEEP);
      parsed.accept(row, row.tick(), row.time(), input.firstPosition(feed.inputs().size()) + i);
      for (JsonNode entry :
          i == rows.size() / 3
              ? dictionary.stream().map(GraphModel::json).toList()
              : List.<JsonNode>of()) {
        ids.add(entry.get("space").asText(), entry.get("key").asText(), entry.get("id").asInt());
      }
      graph.add(parsed.take(), new Counts());
      if (random.nextInt(3) == 0) {
        graph.applyUpTo(Long.MAX_VALUE);
      }
      if (random.nextInt(40) == 0) {
        graph.save();
        graph.close();
        graph = open.get();
      }
    }
    graph.applyUpTo(Long.MAX_VALUE);
    assertThat(graph.waitingRows()).isZero();
    return graph;
  }
}
