package io.batchmill.cli.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.batchmill.batch.Safetensors;
import io.batchmill.cli.audit.SimulatedJob.Source;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The audit on random jobs with tasks and features. A longer search: -Dhistories=2000. */
class TaskAuditPropertyTest {
  @TempDir Path folder;

  static LongStream fileSeeds() {
    return LongStream.range(0, Long.getLong("histories", 30));
  }

  static LongStream topicSeeds() {
    return fileSeeds().filter(seed -> seed % 5 == 0).map(seed -> seed / 5);
  }

  @ParameterizedTest
  @MethodSource("fileSeeds")
  void passesRightBatchesAndFindsDamage(long seed) throws Exception {
    RandomTasks tasks = new RandomTasks(seed, true);
    SimulatedJob job = new SimulatedJob(folder, Map.of());
    String right = passed(tasks, job);

    // Otherwise a batch may leave open which of two equal rows is its target.
    boolean showsIds =
        job.batches.stream().allMatch(batch -> batch.tensors().containsKey("target_id"));
    if (showsIds && !(tasks.keys.get("splits") instanceof Map)) {
      assertThat(right)
          .as("%s", tasks.keys)
          .doesNotContain("lack an edge", "which of several rows");
      assertFound(job, tasks, "edge_index", BatchDamage::removeLastEdge);
    }
    List<String> tensors = new ArrayList<>(job.batches.get(0).tensors().keySet());
    tensors.retainAll(
        List.of("x", "x.item", "edge_attr", "edge_label_attr", "y", "target_id", "target_time"));
    if (!tensors.isEmpty()) {
      String tensor = tensors.get(new Random(seed).nextInt(tensors.size()));
      assertFound(job, tasks, tensor, batch -> BatchDamage.raiseLast(batch, tensor));
    }
    assertFound(
        job, tasks, "x_known_bits", batch -> BatchDamage.flipFirstBit(batch, "x_known_bits"));
  }

  @ParameterizedTest
  @MethodSource("topicSeeds")
  @Tag("integration")
  void passesLateRowsAndPanesOfEachInput(long seed) throws Exception {
    RandomTasks tasks = new RandomTasks(~seed, false);
    Random random = new Random(seed);
    Map<String, Source> sources = new HashMap<>();
    for (String input : new TreeSet<>(tasks.rows.stream().map(SimulatedJob.Row::input).toList())) {
      sources.put(
          input,
          random.nextInt(5) == 0
              ? Source.FILE
              : seed % 2 == 0 ? Source.BOUNDED_TOPIC : Source.ENDLESS_TOPIC);
    }
    passed(tasks, new SimulatedJob(folder, sources));
  }

  private static String passed(RandomTasks tasks, SimulatedJob job) throws Exception {
    job.writeInputs(tasks.keys, tasks.rows);
    job.run(tasks.keys, tasks.rows);
    assertThat(job.batches).isNotEmpty();
    String verdict = job.audit(tasks.keys);
    assertThat(verdict)
        .as("%s %s", job.sources, tasks.keys)
        .containsPattern("^feed: (passed|no fault)");
    return verdict;
  }

  /** Damages the last batch that has values in a tensor, if any has. */
  private static void assertFound(
      SimulatedJob job, RandomTasks tasks, String tensor, Consumer<Safetensors> damage)
      throws IOException {
    Safetensors right =
        job.batches.stream()
            .filter(batch -> batch.tensors().containsKey(tensor) && batch.tensor(tensor).size() > 0)
            .reduce(null, (earlier, later) -> later);
    if (right != null) {
      Safetensors wrong = Safetensors.parse(right.toBytes());
      damage.accept(wrong);
      job.write(wrong);
      assertThat(job.audit(tasks.keys))
          .as("%s with %s", tensor, tasks.keys)
          .startsWith("feed: FAILED");
      job.write(right);
    }
  }
}
