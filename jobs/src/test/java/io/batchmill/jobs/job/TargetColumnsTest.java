package io.batchmill.jobs.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.batchmill.block.RowBlock;
import io.batchmill.connectors.source.ScanListener;
import io.batchmill.graph.EdgeColumns;
import io.batchmill.input.Fields;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How a table of targets may name the moment of its predictions. */
class TargetColumnsTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "as-of, '', 5",
    "As of, '', 5",
    "AS_OF, '', 5",
    "asof, '', 5",
    "paid, 'as-of: paid', 5",
    "as_of, 'as-of: null', 9"
  })
  void theColumnIsFoundHoweverItIsSpelt(String header, String fields, long asOf)
      throws IOException {
    Files.writeString(folder.resolve("t.csv"), "src;dst;time;" + header + "\n1;2;9;5\n");
    Path job =
        Files.writeString(
            folder.resolve("job.yaml"),
            "feeds: {g: {kind: graph, visibility: before-target, input: {file: t.csv}, targets: {file: t.csv, fields: {"
                + fields
                + "}}, output: {dir: out}}}");
    List<RowBlock> blocks = new ArrayList<>();

    Job.load(job, List.of())
        .feeds()
        .get(0)
        .inputs()
        .all()
        .get(1)
        .scan(
            new ScanListener() {
              @Override
              public void accepted(String place, long position, long time, Fields row) {}

              @Override
              public void skipped() {}

              @Override
              public void rejected(String place, String reason) {
                throw new AssertionError(reason);
              }
            },
            parsed -> blocks.addAll(parsed.blocks()));

    assertThat(EdgeColumns.asOf(blocks.get(0).table()).toLongs()).containsExactly(asOf);
  }

  @Test
  void aMissingColumnPointsToTheKeysOfTheTargets() throws IOException {
    Files.writeString(folder.resolve("t.csv"), "src,dst\n1,2\n");
    Path job =
        Files.writeString(
            folder.resolve("job.yaml"),
            "feeds: {g: {kind: graph, task: edge, input: {file: t.csv}, targets: {file: t.csv}, output: {dir: out}}}");

    assertThatThrownBy(
            Job.load(job, List.of()).feeds().get(0).inputs().all().get(1)::checkFreshStart)
        .hasMessageContainingAll("'label'", "targets.fields");
  }
}
