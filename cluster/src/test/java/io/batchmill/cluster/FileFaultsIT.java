package io.batchmill.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.util.function.RunnableWithException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/**
 * A job from files to a folder must write what an undisturbed one does, though its TaskManagers die
 * in each of its phases. Both are killed, because under back pressure Flink may end a TaskManager
 * that loses its peer. The next breakpoint is set while they start again.
 */
@EnabledIfSystemProperty(named = "faults", matches = ".+", disabledReason = "see scripts/faults")
class FileFaultsIT extends Scenario {
  private static final int PARALLELISM = 4;

  /** A reader lets a checkpoint pass every 32,768 lines. */
  private static final int LINES_PER_FILE = 170_000;

  private final Path output = folder.resolve("troubled");
  private FlinkCluster cluster;
  private ClusterJob job;
  private long checkpointsBeforeReading = -1;

  FileFaultsIT() throws IOException {
    super("files");
  }

  @Test
  void killedTaskManagersChangeNoByteOfTheFolder() throws Exception {
    writeInput();
    cluster = closedAtEnd(FlinkCluster.session(folder, FlinkCluster.PATIENT));
    job = jobInto(output);

    kill(
        "KILL_WHILE_READING",
        Breakpoint.REJECTING_A_LINE,
        this::aCheckpointHoldsPartOfAFile,
        () -> job.submit(PARALLELISM, "-d", "-p", String.valueOf(PARALLELISM)));
    kill("KILL_AFTER_STAGING", Breakpoint.STAGED, () -> staged("train.") > 2);
    kill("KILL_AMID_COMMIT", Breakpoint.ABOUT_TO_MOVE, () -> inPlace() > 0 && staged("train.") > 0);
    kill("KILL_AT_END_OF_INPUT", Breakpoint.ABOUT_TO_SUM_UP, () -> true);
    kill("KILL_AMID_LAST_COMMIT", Breakpoint.ABOUT_TO_MOVE, () -> staged("summary.json") > 0);
    job.awaitEnd();
    assertThat(job.checkpoints().at("/counts/restored").asInt()).isGreaterThanOrEqualTo(5);

    Path calm = folder.resolve("calm");
    jobInto(calm).submit(2, "-p", "2");
    assertSameFiles(calm);
  }

  private ClusterJob jobInto(Path output) {
    return new ClusterJob(
        cluster,
        List.of("src/test/resources/files.yaml"),
        Map.of("INPUT", folder.resolve("input").toString(), "OUTPUT", output.toString()));
  }

  private void writeInput() throws IOException {
    Random random = new Random(SEED);
    Path input = Files.createDirectory(folder.resolve("input"));
    for (String name : List.of("a.csv", "b.csv")) {
      Stream<String> edges =
          IntStream.rangeClosed(1, LINES_PER_FILE)
              .mapToObj(
                  line ->
                      "n%d,n%d,%s"
                          .formatted(
                              random.nextInt(20_000),
                              random.nextInt(20_000),
                              line % 5_000 == 0 ? "broken" : random.nextInt(20_000)));
      Files.write(input.resolve(name), Stream.concat(Stream.of("src,dst,time"), edges).toList());
    }
  }

  private void kill(String fault, Breakpoint place, Callable<Boolean> condition) throws Exception {
    kill(fault, place, condition, () -> {});
  }

  private void kill(
      String fault, Breakpoint place, Callable<Boolean> condition, RunnableWithException start)
      throws Exception {
    report(
        fault,
        () -> {
          try (Debugger debugger = new Debugger(place, cluster.taskManagers)) {
            start.run();
            debugger.halt(condition);
            assertThat(output.resolve("summary.json")).doesNotExist();
            System.out.printf(
                "  %d training batches are in place, and %d staged%n", inPlace(), staged("train."));
            for (FlinkCluster.Member taskManager : cluster.taskManagers) {
              taskManager.jvm().crash();
            }
          }
        });
  }

  /** Slows the readers down. Of two more checkpoints, the second began after they did. */
  private boolean aCheckpointHoldsPartOfAFile() throws Exception {
    Thread.sleep(500);
    long completed = job.checkpoints().at("/counts/completed").asLong();
    if (checkpointsBeforeReading < 0) {
      checkpointsBeforeReading = completed;
    }
    return completed >= checkpointsBeforeReading + 2;
  }

  private long staged(String prefix) {
    return names(output.resolve(".staging"))
        .flatMap(stage -> names(output.resolve(".staging").resolve(stage)))
        .filter(name -> name.startsWith(prefix))
        .count();
  }

  private long inPlace() {
    return names(output.resolve("train")).count();
  }

  /** None if the job has just deleted the folder. */
  private static Stream<String> names(Path folder) {
    return Stream.ofNullable(folder.toFile().list()).flatMap(Stream::of);
  }

  private static List<Path> filesIn(Path folder) throws IOException {
    try (Stream<Path> all = Files.walk(folder)) {
      return all.filter(Files::isRegularFile).map(folder::relativize).sorted().toList();
    }
  }

  private void assertSameFiles(Path calm) throws IOException {
    List<Path> files = filesIn(calm);
    assertThat(filesIn(output)).isEqualTo(files);
    for (Path file : files) {
      assertThat(calm.resolve(file)).isNotEmptyFile();
      if (file.endsWith("rejected.jsonl")) {
        // Rejections are promised no order.
        assertThat(Files.readAllLines(output.resolve(file)))
            .containsExactlyInAnyOrderElementsOf(Files.readAllLines(calm.resolve(file)));
      } else {
        assertThat(output.resolve(file)).hasSameBinaryContentAs(calm.resolve(file));
      }
    }
    System.out.printf("The same %d files%n", files.size());
  }
}
