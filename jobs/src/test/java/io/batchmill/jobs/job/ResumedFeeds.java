package io.batchmill.jobs.job;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.batchmill.batch.Safetensors;
import io.batchmill.model.GraphModel;
import io.batchmill.model.Update;
import io.batchmill.testing.TestJob;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.flink.api.common.time.Deadline;

/**
 * Follows the feeds of a stored job, whose input is one partition in windows of a second and whose
 * outputs are in {@code out}, and checks its graphs against the model.
 */
final class ResumedFeeds {
  private static final long WINDOW = 1000;

  private final Path folder;
  private final Map<String, Map<String, Object>> feeds;
  private final List<Update> updates = new ArrayList<>();

  /** For a feed and a split, how many batches were published before the state was stored. */
  private final Map<List<String>, Integer> storedSteps = new HashMap<>();

  ResumedFeeds(Path folder, Path jobFile, List<String> input) throws IOException {
    this.folder = folder;
    this.feeds = ModelFeeds.of(jobFile);
    long tick = Long.MIN_VALUE;
    for (String line : input) {
      JsonNode row = GraphModel.json(line);
      long time = row.get("time").asLong();
      tick = Math.max(tick, time - time % WINDOW);
      updates.add(
          new Update(
              tick,
              time,
              updates.size(),
              row.get("relation").asText(),
              row.get("src").asText(),
              row.get("dst").asText(),
              row.get("op").asText().equals("delete"),
              row.has("id") ? Long.valueOf(row.get("id").asLong()) : null,
              row.path("weight").floatValue()));
    }
    for (String feed : feeds.keySet()) {
      for (Safetensors batch : batches(feed)) {
        storedSteps.merge(List.of(feed, batch.metadata("split")), 1, Integer::sum);
      }
    }
  }

  /** Waits for the windows that the first rows of a topic close, and for all those of a file. */
  void awaitBatches(LocalRun run, int rows) throws Exception {
    long open = updates.get(rows - 1).tick();
    Deadline deadline = Deadline.fromNow(Duration.ofMinutes(3));
    for (String feed : feeds.keySet()) {
      boolean readsFile = ((Map<?, ?>) feeds.get(feed).get("input")).containsKey("file");
      long expected =
          updates.stream()
              .filter(row -> (readsFile || row.tick() < open) && !(row.delete() && isGraph(feed)))
              .count();
      while (BatchRows.of(batches(feed)).size() < expected) {
        assertThat(run.result().getNow(null)).as("the job's result").isNull();
        assertThat(deadline.hasTimeLeft()).as("%s goes on", feed).isTrue();
        Thread.sleep(50);
      }
    }
  }

  /** Checks all steps and targets, and what was drawn for each batch but the first release's. */
  void assertGraphsFitTheModel(boolean storedByFirstRelease) throws IOException {
    Map<String, String> faults = new HashMap<>();
    for (String feed : feeds.keySet().stream().filter(this::isGraph).toList()) {
      Predicate<Safetensors> isStored =
          batch ->
              Integer.parseInt(batch.metadata("step"))
                  < storedSteps.getOrDefault(List.of(feed, batch.metadata("split")), 0);
      List<Safetensors> batches = batches(feed);
      assertThat(batches).anyMatch(isStored).anyMatch(isStored.negate());
      GraphModel model = new GraphModel(feeds.get(feed), updates, dictionary(feed));
      try {
        model.check(batches, isStored.and(batch -> storedByFirstRelease));
      } catch (AssertionError fault) {
        faults.put(feed, fault.getMessage());
      }
    }
    assertThat(faults).isEmpty();
  }

  /** Adds each split's order, and the ids. */
  void addFixedTo(GoldenValues fixed) throws IOException {
    for (String feed : feeds.keySet()) {
      batches(feed).stream()
          .collect(
              groupingBy(batch -> batch.metadata("split"), mapping(Safetensors::toBytes, toList())))
          .forEach((split, batches) -> fixed.addOrder(feed + " " + split, batches));
      fixed.addIds(feed, dictionary(feed));
    }
  }

  private List<JsonNode> dictionary(String feed) throws IOException {
    return TestJob.jsonLines(output(feed).resolve("dictionary.jsonl"));
  }

  private boolean isGraph(String feed) {
    return feeds.get(feed).get("kind").equals("graph");
  }

  private Path output(String feed) {
    return folder.resolve("out").resolve(feed);
  }

  private List<Safetensors> batches(String feed) throws IOException {
    List<Safetensors> batches = new ArrayList<>();
    for (Path split : GoldenValues.folders(output(feed))) {
      try (Stream<Path> files = Files.list(split)) {
        for (Path file : files.sorted().toList()) {
          batches.add(Safetensors.parse(Files.readAllBytes(file)));
        }
      }
    }
    return batches;
  }
}
