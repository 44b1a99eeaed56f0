package io.batchmill.jobs.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.batchmill.batch.Safetensors;
import io.batchmill.broker.LocalBroker;
import io.batchmill.connectors.reader.BatchReader;
import io.batchmill.model.GraphModel;
import io.batchmill.model.Update;
import io.batchmill.operators.settings.SettingException;
import io.batchmill.testing.TestJob;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.admin.TransactionState;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/**
 * Resumes from state that the first release left in the middle of its work, and compares with what
 * that release went on to publish. The README in format-1 describes the state.
 */
@Tag("integration")
class ReleasedSavepointsTest {
  private static final Path STORED = Path.of("src/test/resources/format-1");
  private static final Path GOLDEN = Path.of("src/test/resources/golden");
  private static final List<String> FEEDS = List.of("weighted", "temporal", "packed", "balanced");
  private static final List<String> TOPICS =
      List.of(
          "weighted-train",
          "weighted-test",
          "temporal",
          "packed-train",
          "packed-test",
          "balanced-train",
          "balanced-test");

  /** The last window that the input closes. Its first batch shows that the others are complete. */
  private static final long LAST_WINDOW = 1_700_000_006_000L;

  private static final int TEMPORAL_STEPS_SAVED = 15;

  /** An edge without an id is numbered by its topic and its offset. */
  private static final long IDS_PER_TOPIC = 1L << 57;

  @TempDir Path folder;

  @Test
  void openTransactionsAreCommittedAndHalfPublishedWindowsGoOn() throws Exception {
    StoredState.unzip(STORED.resolve("kafka/state.zip"), folder);
    GoldenValues fixed = new GoldenValues(STORED.resolve("kafka/fixed.txt"));
    GoldenValues digests = new GoldenValues(GOLDEN.resolve("resumed-kafka.txt"));
    try (LocalBroker broker = LocalBroker.start(0, folder.resolve("broker"))) {
      Map<String, String> kafka = Map.of("bootstrap.servers", broker.bootstrapServers());
      List<String> open = openTransactions(kafka);
      for (String feed : FEEDS) {
        assertThat(open).anyMatch(id -> id.startsWith("batchmill:" + feed + ":batches"));
        assertThatThrownBy(() -> resume(broker, "feeds." + feed + ".batch-size=9").close())
            .isInstanceOf(SettingException.class)
            .hasMessageContaining("while a window is half published");
      }
      List<Safetensors> weighted = new ArrayList<>();
      try (LocalRun run = resume(broker)) {
        for (String topic : TOPICS) {
          List<byte[]> batches = upToTheLastWindow(run, kafka, topic);
          fixed.addOrder(topic, batches);
          if (topic.equals("temporal")) {
            // The release hid too much under before-target, so its bytes are no measure.
            assertEachPairSeesItsPast(batches.subList(TEMPORAL_STEPS_SAVED, batches.size()), kafka);
          } else {
            digests.addBatches(topic, batches);
          }
          if (topic.startsWith("weighted")) {
            weighted.addAll(TestJob.parsed(batches));
          }
        }
        // This commits the dictionaries too.
        run.stopWithSavepoint();
      }
      FEEDS.forEach(feed -> fixed.addIds(feed, TestJob.jsonRecords(kafka, feed + "-dictionary")));
      assertThat(openTransactions(kafka)).isEmpty();
      assertWeightedFitsTheModel(weighted, kafka);
    }
    fixed.assertUnchanged();
    digests.assertUnchanged();
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void halfReadFilesGoOnAndKeepTheirReading() throws Exception {
    // The state has the files' absolute paths.
    StoredState.unzip(STORED.resolve("files/input.zip"), Path.of("/tmp/batchmill-format-1"));
    StoredState.unzip(STORED.resolve("files/state.zip"), folder);
    TestJob.run(folder, Files.readString(STORED.resolve("files/job.yaml")));

    GoldenValues fixed = new GoldenValues(STORED.resolve("files/fixed.txt"));
    GoldenValues digests = new GoldenValues(GOLDEN.resolve("resumed-files.txt"));
    for (Path output : GoldenValues.folders(folder.resolve("out"))) {
      fixed.addFixed(output);
      digests.addWhole(output);
    }
    fixed.assertUnchanged();
    digests.assertUnchanged();
  }

  private LocalRun resume(LocalBroker broker, String... overrides) throws Exception {
    List<String> all = new ArrayList<>(List.of(overrides));
    all.add(
        "flink.execution.state-recovery.path=" + StateFolder.forFlink(folder.resolve("savepoint")));
    return StoredState.resume(STORED.resolve("kafka/job.yaml"), broker, all);
  }

  /** The reader fails on a step that is missing or repeated. */
  private static List<byte[]> upToTheLastWindow(
      LocalRun run, Map<String, String> kafka, String topic) {
    List<byte[]> batches = new ArrayList<>();
    try (BatchReader reader = BatchReader.ofTopic(kafka, topic)) {
      while (true) {
        assertThat(run.result().getNow(null)).as("the job's result").isNull();
        Optional<byte[]> next = reader.next(Duration.ofSeconds(1));
        if (next.isPresent()
            && Safetensors.parse(next.get()).metadata("window_start").equals("" + LAST_WINDOW)) {
          return batches;
        }
        next.ifPresent(batches::add);
      }
    }
  }

  /** The release drew other neighbours and negatives, so its bytes are no measure here either. */
  private static void assertWeightedFitsTheModel(
      List<Safetensors> batches, Map<String, String> kafka) throws IOException {
    Map<String, Object> options = ModelFeeds.of(STORED.resolve("kafka/job.yaml")).get("weighted");
    options.putAll(Map.of("window", "1000 ms", "retention", "2000 ms"));
    List<Update> updates = new ArrayList<>();
    List<String> topics = List.of("even", "odd");
    for (int input = 0; input < topics.size(); input++) {
      List<JsonNode> rows = TestJob.jsonRecords(kafka, topics.get(input));
      for (int offset = 0; offset < rows.size(); offset++) {
        JsonNode row = rows.get(offset);
        long time = row.get("time").asLong();
        if (time < LAST_WINDOW) {
          updates.add(
              new Update(
                  time - time % 1000,
                  time,
                  input * IDS_PER_TOPIC + offset,
                  "rates",
                  row.get("user").asText(),
                  row.get("film").asText(),
                  row.get("op").asText().equals("delete"),
                  null,
                  row.get("weight").floatValue()));
        }
      }
    }
    Set<String> names =
        updates.stream()
            .filter(update -> !update.delete())
            .flatMap(add -> Stream.of("rates", "rated-by", add.src(), add.dst()))
            .collect(Collectors.toSet());
    List<JsonNode> dictionary =
        TestJob.jsonRecords(kafka, "weighted-dictionary").stream()
            .filter(entry -> names.contains(entry.get("key").asText()))
            .toList();
    // No node has expired by the half-published window, so the release's batches must fit too.
    new GraphModel(options, updates, dictionary).check(batches);
  }

  /** Each input row has a time of its own, by which its edge is known. */
  private static void assertEachPairSeesItsPast(List<byte[]> batches, Map<String, String> kafka) {
    List<JsonNode> rows =
        Stream.of("even", "odd")
            .flatMap(topic -> TestJob.jsonRecords(kafka, topic).stream())
            .sorted(Comparator.comparingLong(row -> row.get("time").asLong()))
            .toList();
    for (Safetensors batch : TestJob.parsed(batches)) {
      assertThat(batch.tensor("edge_label").floats()).as("the labels").contains(0);
      long[] nodes = batch.tensor("n_id").longs();
      long[] ends = batch.tensor("edge_label_index").longs();
      long[] times = batch.tensor("edge_label_time").longs();
      long[] edgeTimes = batch.tensor("edge_time").longs();
      Map<Long, List<Long>> shown = new HashMap<>();
      for (int edge = 0; edge < edgeTimes.length; edge++) {
        long pair = batch.tensor("batch").integer((int) batch.tensor("edge_index").integer(edge));
        shown.computeIfAbsent(pair, unused -> new ArrayList<>()).add(edgeTimes[edge]);
      }
      for (int pair = 0; pair < times.length; pair++) {
        List<Long> both = List.of(nodes[(int) ends[pair]], nodes[(int) ends[times.length + pair]]);
        assertThat(shown.getOrDefault((long) pair, List.of()))
            .as("the edges of %s in step %s", both, batch.metadata("step"))
            .containsExactlyInAnyOrderElementsOf(timesOfLiveEdges(rows, both, times[pair]));
      }
    }
  }

  private static List<Long> timesOfLiveEdges(List<JsonNode> rows, List<Long> into, long before) {
    List<JsonNode> live = new ArrayList<>();
    for (JsonNode row : rows) {
      if (row.get("time").asLong() >= before || !into.contains(row.get("dst").asLong())) {
        continue;
      }
      if (row.get("op").asText().equals("add")) {
        live.add(row);
      } else {
        live.removeIf(
            add -> add.get("src").equals(row.get("src")) && add.get("dst").equals(row.get("dst")));
      }
    }
    return live.stream().map(add -> add.get("time").asLong()).toList();
  }

  private static List<String> openTransactions(Map<String, String> kafka) throws Exception {
    try (Admin admin = Admin.create(new HashMap<>(kafka))) {
      // This waits until the broker has loaded its transactions.
      admin.fenceProducers(List.of("unused")).all().get();
      return admin.listTransactions().all().get().stream()
          .filter(transaction -> transaction.state() == TransactionState.ONGOING)
          .map(TransactionListing::transactionalId)
          .toList();
    }
  }
}
