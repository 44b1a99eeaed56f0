package io.batchmill.jobs.job;

import static org.assertj.core.api.Assertions.assertThat;

import io.batchmill.batch.Safetensors;
import io.batchmill.model.GraphModel;
import io.batchmill.model.Update;
import io.batchmill.testing.TestBroker;
import io.batchmill.testing.TestJob;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Cora's citations and Shakespeare's lines, from a broker and back to it. */
@Tag("integration")
class KafkaToKafkaTest {
  private static final long WINDOW = 10_000;
  private static final long OUT_OF_ORDER = 5_000;
  private static final int PARTITIONS = 3;
  private static final String JOB =
      """
      seed: 7
      feeds:
        citations:
          kind: graph
          input: {topic: %s, until: end}
          output: {topic: %s, partitions: 2}
          batch-size: 64
          fanouts: [5, 3]
          undirected: true
          edge-fields: [id, time]
        lines:
          kind: text
          input: {topic: %s, until: end, format: text}
          output: {topic: %s}
          batch-size: 32
          buckets: [4, 8, 12, 32]
      """;

  private static final List<Update> citations = new ArrayList<>();
  private static List<String> lines;
  private static final Map<Integer, Outputs> runs = new TreeMap<>();

  private record Outputs(String graph, String text, Map<String, Object> counts) {}

  @BeforeAll
  static void publishAndRun(@TempDir Path folder) throws Exception {
    lines = Files.readAllLines(TestJob.data("shakespeare.txt"));
    String edgeTopic = TestBroker.newTopic("cora", PARTITIONS);
    String lineTopic = TestBroker.newTopic("shakespeare", PARTITIONS);
    long start = System.currentTimeMillis() - 1_000_000;
    TestJob.send(citations(edgeTopic, start));
    TestJob.send(
        IntStream.range(0, lines.size())
            .mapToObj(i -> TestJob.record(lineTopic, i % PARTITIONS, start + 2L * i, lines.get(i)))
            .toList());
    for (int parallelism = 1; parallelism <= 3; parallelism++) {
      String graph = TestBroker.unusedName("cora-batches");
      String text = TestBroker.unusedName("line-batches");
      runs.put(
          parallelism,
          new Outputs(
              graph,
              text,
              TestJob.run(
                  folder,
                  JOB.formatted(edgeTopic, graph, lineTopic, text),
                  "flink.parallelism.default=" + parallelism)));
    }
  }

  /** Times jitter by more than is allowed, so some records are late. */
  private static List<ProducerRecord<byte[], byte[]>> citations(String topic, long start)
      throws IOException {
    SplittableRandom random = new SplittableRandom(1);
    long[] highest = new long[PARTITIONS];
    List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
    for (String line : Files.readAllLines(TestJob.data("cora-edges.txt"))) {
      String[] ends = line.strip().split("\\s+", -1);
      int partition = records.size() % PARTITIONS;
      long time = start + 20L * records.size() - random.nextLong(2 * OUT_OF_ORDER);
      highest[partition] = Math.max(highest[partition], time);
      long window = Math.max(time, highest[partition] - OUT_OF_ORDER) / WINDOW * WINDOW;
      citations.add(
          Update.add(
              window,
              time,
              ((long) partition << 44) + records.size() / PARTITIONS,
              "edge",
              ends[0],
              ends[1]));
      records.add(
          TestJob.record(
              topic, partition, time, "{\"src\": %s, \"dst\": %s}".formatted(ends[0], ends[1])));
    }
    return records;
  }

  @Test
  void theCitationsPassTheModel() {
    Outputs run = runs.get(2);
    Map<String, Object> keys =
        Map.of(
            "window",
            WINDOW + " ms",
            "batch-size",
            64,
            "fanouts",
            List.of(5, 3),
            "undirected",
            true,
            "edge-fields",
            List.of("id", "time"));
    new GraphModel(keys, citations, TestJob.jsonRecords(run.graph() + "-dictionary"))
        .check(TestJob.parsed(TestJob.batches(run.graph())));
    long late = citations.stream().filter(update -> update.time() < update.tick()).count();
    assertThat(late).isPositive();
    assertThat(run.counts())
        .containsEntry("citations/accepted", 5429L)
        .containsEntry("citations/late", late);
  }

  @Test
  void eachSentenceComesOnceInTheNarrowestBucketThatHoldsIt() {
    Outputs run = runs.get(2);
    List<List<String>> sentences =
        lines.stream()
            .filter(line -> !line.isBlank())
            .map(line -> List.of(line.strip().split("\\s+", -1)))
            .toList();
    Map<Long, String> tokens = new TreeMap<>();
    TestJob.jsonRecords(run.text() + "-dictionary")
        .forEach(entry -> tokens.put(entry.get("id").asLong(), entry.get("key").asText()));
    assertThat(List.copyOf(tokens.values()))
        .as("numbered by first appearance")
        .isEqualTo(sentences.stream().flatMap(List::stream).distinct().toList());

    List<String> shown = new ArrayList<>();
    for (Safetensors batch : TestJob.parsed(TestJob.batches(run.text()))) {
      long[] ids = batch.tensor("input_ids").longs();
      long[] mask = batch.tensor("attention_mask").longs();
      int width = Integer.parseInt(batch.metadata("bucket"));
      for (int row = 0; row < ids.length; row += width) {
        List<String> sentence =
            IntStream.range(row, row + width)
                .filter(i -> mask[i] == 1)
                .mapToObj(i -> tokens.get(ids[i]))
                .toList();
        assertThat(width)
            .isEqualTo(
                IntStream.of(4, 8, 12, 32)
                    .filter(bucket -> bucket >= sentence.size())
                    .min()
                    .orElseThrow());
        shown.add(String.join(" ", sentence));
      }
    }
    assertThat(shown.stream().sorted().toList())
        .isEqualTo(
            sentences.stream().map(sentence -> String.join(" ", sentence)).sorted().toList());
    assertThat(run.counts())
        .containsEntry("lines/read", 40_000L)
        .containsEntry("lines/accepted", 32_777L)
        .containsEntry("lines/skipped", 7_223L);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void theBytesAreThoseOfParallelismOne(int parallelism) {
    for (Function<Outputs, String> topic :
        List.<Function<Outputs, String>>of(Outputs::graph, Outputs::text)) {
      assertThat(TestJob.digests(TestJob.batches(topic.apply(runs.get(parallelism)))))
          .hasSizeGreaterThan(80)
          .isEqualTo(TestJob.digests(TestJob.batches(topic.apply(runs.get(1)))));
    }
  }
}
