package io.batchmill.cli.audit;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.batchmill.batch.CscLayout;
import io.batchmill.batch.Note;
import io.batchmill.batch.Safetensors;
import io.batchmill.cli.Call;
import io.batchmill.graph.GraphOptions;
import io.batchmill.model.Update;
import io.batchmill.testing.InMemoryFeed;
import io.batchmill.testing.RandomHistory;
import io.batchmill.testing.TestBroker;
import io.batchmill.testing.TestJob;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The audit on the batches of random settings and histories. A longer search: -Dhistories=2000. */
class AuditPropertyTest {
  private static final ObjectMapper JSON = new ObjectMapper();

  @TempDir Path folder;

  static LongStream fileSeeds() {
    return LongStream.range(0, Long.getLong("histories", 80));
  }

  static LongStream topicSeeds() {
    return fileSeeds().filter(seed -> seed % 5 == 0);
  }

  @ParameterizedTest
  @MethodSource("fileSeeds")
  void passesRightBatchesAndFindsAMissingEdge(long seed) throws IOException {
    RandomHistory history = new RandomHistory(seed);
    history.keys.put("edge-layout", seed % 3 == 0 ? "csc" : "coo");
    InMemoryFeed feed = new InMemoryFeed(InMemoryFeed.read(history.keys, GraphOptions::read), 1);
    history.updates.forEach(update -> feed.add(update.time(), RandomHistory.fields(update)));
    List<Safetensors> batches = publish(history, feed);
    Files.write(folder.resolve("edges.jsonl"), records(history));
    Map<String, Object> job = job(history, Map.of("file", "edges.jsonl"));

    Call right = audit(job);
    assertThat(right.status()).as("%s with %s", right, history.keys).isZero();

    Safetensors last =
        batches.stream()
            .map(CscLayout::expand)
            .filter(batch -> batch.tensor("edge_index").size() > 0)
            .reduce(null, (earlier, later) -> later);
    if (last != null) {
      BatchDamage.removeLastEdge(last);
      write(last);
      Call damaged = audit(job);
      assertThat(damaged.out()).as("with %s", history.keys).isNotEqualTo(right.out());
      if (!history.keys.containsKey("splits") && !excludesIds(history)) {
        assertThat(damaged.out()).as("with %s", history.keys).contains("FAILED", "and lacks the");
      }
    }
  }

  /** The history's ticks are ones that idleness could have given. */
  @ParameterizedTest
  @MethodSource("topicSeeds")
  @Tag("integration")
  void passesLateRowsAndPanes(long seed) throws Exception {
    RandomHistory history = new RandomHistory(seed);
    InMemoryFeed feed = new InMemoryFeed(InMemoryFeed.read(history.keys, GraphOptions::read), 1);
    history.updates.forEach(
        update -> feed.add(update.tick(), update.time(), RandomHistory.fields(update)));
    publish(history, feed);
    String topic = TestBroker.newTopic("audit-history", 1);
    List<String> records = records(history);
    // Offsets then count from 1, as the history's ids do.
    records.add(0, "");
    TestJob.send(records.stream().map(line -> TestJob.record(topic, 0, null, line)).toList());
    history.keys.put("out-of-order", seed % 2 == 0 ? "0 ms" : "25 ms");
    Map<String, Object> job = job(history, Map.of("topic", topic));
    job.put("kafka", TestBroker.kafka());

    Call call = audit(job);
    assertThat(call.status()).as("%s with %s", call, history.keys).isZero();
  }

  private static boolean excludesIds(RandomHistory history) {
    return history.keys.containsKey("exclude")
        ? history.keys.get("exclude").equals("id")
        : history.keys.containsKey("visibility");
  }

  private static List<String> records(RandomHistory history) throws IOException {
    List<String> lines = new ArrayList<>();
    for (Update update : history.updates) {
      Map<String, Object> record = new HashMap<>(RandomHistory.record(update));
      record.put("time", update.time());
      lines.add(JSON.writeValueAsString(record));
    }
    return lines;
  }

  private List<Safetensors> publish(RandomHistory history, InMemoryFeed feed) throws IOException {
    List<Safetensors> batches = feed.finish();
    for (String split :
        history.keys.containsKey("splits") ? Set.of("train", "val", "test") : Set.of("train")) {
      Files.createDirectories(folder.resolve("out").resolve(split));
    }
    for (Safetensors batch : batches) {
      write(batch);
    }
    Files.write(folder.resolve("out/dictionary.jsonl"), feed.notes(Note.Kind.DICTIONARY));
    return batches;
  }

  private void write(Safetensors batch) throws IOException {
    Files.write(
        folder.resolve(
            "out/%s/%09d.safetensors"
                .formatted(batch.metadata("split"), Long.parseLong(batch.metadata("step")))),
        batch.toBytes());
  }

  private static Map<String, Object> job(RandomHistory history, Map<String, String> input) {
    Map<String, Object> feed = new HashMap<>(history.keys);
    Object seed = feed.remove("seed");
    feed.putAll(Map.of("kind", "graph", "input", input, "output", Map.of("dir", "out")));
    return new HashMap<>(Map.of("seed", seed, "feeds", Map.of("feed", feed)));
  }

  private Call audit(Map<String, Object> job) throws IOException {
    return Call.of(
        "audit", Files.writeString(folder.resolve("job.yaml"), JSON.writeValueAsString(job)));
  }
}
