package io.batchmill.jobs.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.batchmill.batch.Safetensors;
import io.batchmill.batch.Tensor;
import io.batchmill.testing.TestBroker;
import io.batchmill.testing.TestJob;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The same edges must give the same batches, whatever their format and whether in files or topics.
 */
@Tag("integration")
class InputsTest {
  private static final int EDGES = 300;
  private static final long START = System.currentTimeMillis() - 100_000;

  @TempDir static Path folder;
  private static Map<String, Object> counts;

  private static long src(int edge) {
    return edge * 7L % 31;
  }

  private static long dst(int edge) {
    return edge * 11L % 37;
  }

  private static List<String> lines(int from, int to, String pattern) {
    return IntStream.range(from, to)
        .mapToObj(
            edge ->
                pattern
                    .replace("SRC", "" + src(edge))
                    .replace("DST", "" + dst(edge))
                    .replace("TIME", "" + edge))
        .toList();
  }

  private static String topic(List<String> beforeStart, List<String> afterStart) throws Exception {
    String topic = TestBroker.newTopic("input", 1);
    TestJob.send(beforeStart.stream().map(line -> TestJob.record(topic, 0, START, line)).toList());
    TestJob.send(
        afterStart.stream().map(line -> TestJob.record(topic, 0, START + 1000, line)).toList());
    return topic;
  }

  private static String tensorTopic() throws Exception {
    String topic = TestBroker.newTopic("tensors", 1);
    for (int first = 0; first < EDGES; first += 100) {
      int[] edges = IntStream.range(first, first + 100).toArray();
      Map<String, Tensor> columns =
          Map.of(
              "src",
              Tensor.of(IntStream.of(edges).mapToLong(InputsTest::src).toArray(), 100),
              "dst",
              Tensor.of(IntStream.of(edges).mapToLong(InputsTest::dst).toArray(), 100),
              "time",
              Tensor.of(edges, 100));
      TestJob.send(
          List.of(new ProducerRecord<>(topic, new Safetensors(Map.of(), columns).toBytes())));
    }
    return topic;
  }

  @BeforeAll
  static void runOneFeedForEach() throws Exception {
    String json = "{\"src\":SRC,\"dst\":\"DST\",\"time\":TIME}";
    Files.write(folder.resolve("clean.jsonl"), lines(0, EDGES, json));
    Files.writeString(
        folder.resolve("excel.csv"),
        "\uFEFFEdges of May;;;\r\n\r\nSRC;Dst;Time;\r\n"
            + String.join("\r\n", lines(0, EDGES, "\"SRC\";DST;TIME;"))
            + "\r\n;;;\r\n");
    for (int part = 0; part < 3; part++) {
      try (OutputStream out =
          new GZIPOutputStream(Files.newOutputStream(folder.resolve("part-" + part + ".tsv.gz")))) {
        out.write(
            ("src\tdst\ttime\n"
                    + String.join(
                        "\n", lines(200 - 100 * part, 300 - 100 * part, "SRC\tDST\tTIME")))
                .getBytes(UTF_8));
      }
    }
    List<String> changes =
        new ArrayList<>(
            lines(
                0,
                EDGES,
                "{\"payload\":{\"op\":\"c\",\"before\":null,\"after\":"
                    + json
                    + "},\"schema\":{}}"));
    changes.addAll(
        Arrays.asList(
            "{\"op\":\"d\",\"before\":{\"src\":900,\"dst\":901,\"time\":1},\"after\":null}", null));
    Map<String, String> inputs =
        new TreeMap<>(
            Map.of(
                "clean",
                "file: clean.jsonl",
                "excel",
                "file: excel.csv",
                "gzipped",
                "file: 'part-*.gz'",
                "topics",
                "until: end, topic: [%s, %s]"
                    .formatted(
                        topic(List.of(), lines(0, 100, json)),
                        topic(List.of(), lines(100, EDGES, json))),
                "start",
                "until: end, start: %d, topic: %s"
                    .formatted(START + 500, topic(lines(0, 50, json), lines(0, EDGES, json))),
                "table",
                "until: end, format: table, topic: "
                    + topic(List.of("time|src|dst"), lines(0, EDGES, "TIME|SRC|DST")),
                "debezium",
                "until: end, format: debezium, topic: " + topic(List.of(), changes),
                "safetensors",
                "until: end, format: safetensors, topic: " + tensorTopic(),
                "latest",
                "until: end, start: latest, topic: " + topic(List.of(), lines(0, 5, json))));
    StringBuilder job = new StringBuilder("feeds:\n");
    inputs.forEach(
        (name, input) ->
            job.append(
                "  %s: {kind: graph, input: {%s}, output: {dir: %s}, window: 100 ms, fanouts: [-1], shuffle: false, batch-size: 40}\n"
                    .formatted(name, input, name)));
    counts = TestJob.run(folder, job.toString(), "flink.parallelism.default=2");
  }

  /** The tensors alone, since the metadata names the feed. */
  private static List<Map<String, Tensor>> tensors(String feed) {
    return TestJob.parsed(TestJob.batches(folder.resolve(feed).resolve("train"))).stream()
        .map(Safetensors::tensors)
        .toList();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"excel", "gzipped", "topics", "start", "table", "debezium", "safetensors"})
  void theBatchesAreThoseOfTheCleanFile(String feed) {
    Function<Map<String, Tensor>, String> digest =
        tensors -> UUID.nameUUIDFromBytes(new Safetensors(Map.of(), tensors).toBytes()).toString();
    assertThat(tensors(feed).stream().map(digest).toList())
        .hasSize(9)
        .isEqualTo(tensors("clean").stream().map(digest).toList());
    assertThat(counts)
        .containsEntry(feed + "/rejected", 0L)
        .containsEntry(feed + "/accepted", feed.equals("debezium") ? EDGES + 1L : EDGES);
  }

  @Test
  void anInputWithNothingToReadEndsWithoutBatches() {
    assertThat(tensors("latest")).isEmpty();
    assertThat(counts).containsEntry("latest/read", 0L);
  }
}
