package io.batchmill.graph;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.batchmill.adjacency.SegmentFiles;
import io.batchmill.batch.Batch;
import io.batchmill.batch.Note;
import io.batchmill.batch.Safetensors;
import io.batchmill.counts.Counts;
import io.batchmill.graph.TaskHistory.Row;
import io.batchmill.testing.InMemoryFeed;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks features, tasks, late labels and negatives of random jobs against a {@link TaskModel}. */
class TaskPropertyTest {
  @TempDir Path folder;

  static LongStream seeds() {
    return LongStream.range(0, Long.getLong("seeds", 80));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void everyBatchShowsTheWorldOfItsTargets(long seed) {
    TaskHistory job = new TaskHistory(seed);
    InMemoryFeed run = run(job, 1, null);
    Map<Long, Row> left =
        job.rows.stream()
            .filter(row -> TaskModel.isTarget(job, row))
            .collect(Collectors.toMap(Row::id, row -> row));
    assertThat(left).isNotEmpty();
    for (Safetensors batch : run.finish()) {
      List<Row> targets =
          Arrays.stream(batch.tensor("target_id").longs()).mapToObj(left::remove).toList();
      assertThat(targets).as("%s", job.keys).doesNotContainNull();
      new TaskBatchCheck(job, batch, targets).run();
    }
    assertThat(left).as("%s", job.keys).isEmpty();
    assertThat(
            run.counts.get(Counts.ACCEPTED)
                + run.counts.get(Counts.SKIPPED)
                + run.counts.get(Counts.REJECTED))
        .isEqualTo(job.rows.size());
    assertThat(run.notes(Note.Kind.REJECTED))
        .allMatch(rejected -> rejected.contains("more than history"));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void restoresCompactionsAndParallelismChangeNoByte(long seed) {
    TaskHistory job = new TaskHistory(seed);
    job.keys.put("fanouts", List.of(3, 2));
    job.keys.put("node-ids", seed % 3 == 0 ? "dense" : "as-is");
    assertThat(run(job, 3, new Random(seed)).batches.stream().map(Batch::bytes).toList())
        .usingElementComparator(Arrays::compare)
        .containsExactlyElementsOf(run(job, 1, null).batches.stream().map(Batch::bytes).toList());
  }

  @ParameterizedTest
  @ValueSource(longs = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11})
  void aMirrorPublishesEachChangeOnceAndNamesTheVersionsOfInline(long seed) throws IOException {
    TaskHistory job = new TaskHistory(seed);
    if (seed % 3 == 0) {
      // Only a tick with many batches caches its versions.
      job.keys.put("epochs", 20);
    }
    List<Safetensors> inline = run(job, 1, null).finish();
    job.keys.put("feature-delivery", "mirror");
    InMemoryFeed mirror = run(job, 2, new Random(seed));
    List<JsonNode> changes = new ArrayList<>();
    // A row's first feature is its number.
    Map<Float, Long> versions = new HashMap<>();
    for (String note : mirror.notes(Note.Kind.FEATURES)) {
      JsonNode change = new ObjectMapper().readTree(note);
      changes.add(change);
      if (!change.get("features").isNull()) {
        versions.put(
            ByteBuffer.wrap(change.get("features").binaryValue())
                .order(ByteOrder.LITTLE_ENDIAN)
                .getFloat(),
            change.get("version").asLong());
      }
    }
    assertThat(mirror.notes(Note.Kind.FEATURES))
        .hasSize((int) mirror.counts.get(GraphFeed.FEATURE_ROWS));
    checkEnds(changes);
    List<Safetensors> mirrored = mirror.finish();
    assertThat(mirrored).hasSameSizeAs(inline);
    for (int step = 0; step < inline.size(); step++) {
      float[][] features = TaskBatchCheck.nodeFeatures(job, inline.get(step));
      long checksum =
          IntStream.range(0, features.length)
              .filter(node -> features[node] != null)
              .mapToLong(node -> versions.get(features[node][0]) * (2L * node + 1))
              .sum();
      assertThat(
              new ObjectMapper()
                  .readTree(mirrored.get(step).metadata("feature_mirror"))
                  .get("checksum")
                  .asLong())
          .isEqualTo(checksum);
      assertThat(mirrored.get(step).tensors()).doesNotContainKeys("x", "x.user");
    }
  }

  /** A change says when it ends if an earlier tick brought later features of its node. */
  private static void checkEnds(List<JsonNode> changes) {
    for (JsonNode change : changes) {
      List<JsonNode> later =
          changes.stream()
              .filter(other -> other.get("type").equals(change.get("type")))
              .filter(other -> other.get("node").equals(change.get("node")))
              .filter(other -> other.get("tick").asLong() < change.get("tick").asLong())
              .filter(other -> other.get("time").asLong() > change.get("time").asLong())
              .toList();
      if (change.has("until")) {
        assertThat(later).map(other -> other.get("time")).contains(change.get("until"));
      } else if (!later.isEmpty()) {
        assertThat(later)
            .as("a forgotten delete")
            .anyMatch(other -> other.get("features").isNull());
      }
    }
  }

  /** With a source of faults, it restores at random and keeps tiny segments in files. */
  private InMemoryFeed run(TaskHistory job, int subtasks, Random faults) {
    GraphFeed feed = InMemoryFeed.read(job.keys, GraphOptions::read);
    InMemoryFeed run =
        faults == null
            ? new InMemoryFeed(feed, subtasks)
            : new InMemoryFeed(feed, subtasks, () -> new SegmentFiles(folder, 12, 16));
    long tick = job.rows.get(0).tick();
    for (Row row : job.rows) {
      if (row.tick() > tick && (faults == null || faults.nextBoolean())) {
        run.close(row.tick() - 1);
        while (run.step(faults == null ? 1 : 1 + faults.nextInt(3))) {
          if (faults != null && faults.nextInt(12) == 0) {
            run.restart();
          }
        }
      }
      if (faults != null && faults.nextInt(80) == 0) {
        run.restart();
      }
      tick = row.tick();
      run.add(job.inputOf(row), row.tick(), row.time(), row);
    }
    run.finish();
    return run;
  }
}
