package io.batchmill.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The warnings of check and run about jobs that would finish, but with useless batches. */
@Tag("integration")
class DataWarningsTest {
  private static final List<String> EXPECTED_LINES =
      List.of(
          "seconds.*: read as table.*'timestamp'.*; times from 1970-01-20T\\S+ to 1970-01-20T\\S+"
              + " in the first 300 rows",
          "seconds: the times all fall in early 1970.* set input.time-unit: s",
          "untimed.*: read as table.*unused: .*'timestamp'.*; no times",
          "untimed: 300 of 300 rows have no time.* input.fields.*",
          "untimed: nodes of the type user never have neighbours.* relations.rates.reverse",
          "untimed: splits holds out whole pairs.*",
          "groups.*: read as table.*",
          "groups: none of 300 rows went to test or val.*");

  @TempDir Path folder;
  private Path job;

  @BeforeEach
  void writeJob() throws IOException {
    Files.writeString(
        folder.resolve("rows.csv"),
        IntStream.range(0, 300)
            .mapToObj(
                row -> "%d,%d,%d,a,%d".formatted(row % 7, row % 11, 1_700_000_000 + row, row % 3))
            .collect(joining("\n", "src,dst,timestamp,label,group\n", "\n")));
    job =
        Files.writeString(
            folder.resolve("job.yaml"),
            """
            flink: {parallelism.default: 2, rest.bind-port: 0, state.backend.type: hashmap}
            feeds:
              seconds:
                kind: graph
                input: {file: rows.csv, fields: {time: timestamp}}
                output: {dir: seconds}
                window: 1 d
              untimed:
                kind: graph
                input: {file: rows.csv}
                output: {dir: untimed}
                relations: {rates: {src: user, dst: item}}
                visibility: before-target
                splits: {train: 0.5, val: 0.5}
                fanouts: [2]
              groups:
                kind: labelled
                input: {file: rows.csv}
                output: {dir: groups}
                splits: {train: 0.8, val: 0.1, test: 0.1}
            """);
  }

  private static void assertEachLineOnce(String output) {
    for (String line : EXPECTED_LINES) {
      assertThat(output.lines().filter(each -> each.matches(".*" + line)))
          .as("%s in%n%s", line, output)
          .hasSize(1);
    }
    assertThat(output.lines().filter(line -> line.startsWith("warning"))).as(output).hasSize(5);
  }

  @Test
  void checkSaysHowEachInputIsReadAndWhatIsWrong() {
    Call check = Call.of("check", job);
    assertThat(check.status()).as(check.out()).isZero();
    assertEachLineOnce(check.out());
  }

  @Test
  void runSaysTheSame() throws Exception {
    try (CliProcess run = CliProcess.start(folder, "run", job)) {
      assertThat(run.process().waitFor()).as(run.output()).isZero();
      assertEachLineOnce(run.output());
    }
    assertThat(folder.resolve("seconds/summary.json")).content().doesNotContain("internal");
  }
}
