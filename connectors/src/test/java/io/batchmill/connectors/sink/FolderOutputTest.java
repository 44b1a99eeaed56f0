package io.batchmill.connectors.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.batchmill.batch.Batch;
import io.batchmill.batch.Note;
import io.batchmill.operators.feed.CheckpointDemand;
import io.batchmill.operators.settings.SettingException;
import io.batchmill.options.OptionReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.types.Either;
import org.apache.flink.util.FileUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
@Tag("integration")
class FolderOutputTest {
  @TempDir Path state;
  @TempDir Path out;

  @AfterEach
  void cleanUp() throws Exception {
    ScriptedJob.cancelAll();
  }

  @Test
  void crashesNeitherLoseNorRepeatAnything() throws Exception {
    ScriptedJob.start(output(), ScriptedFeed.crashingTwice(), state, 2, Map.of()).awaitEnd();

    assertWholeFeed();
    assertThatThrownBy(() -> output().prepare(false))
        .isInstanceOf(SettingException.class)
        .hasMessageContaining("already holds batches");
  }

  @Test
  void aStoppedJobHasNoSummaryAndResumesEvenTwiceFromOneSavepoint() throws Exception {
    ScriptedJob job = ScriptedJob.start(output(), ScriptedFeed.waitingAt(5), state, 1, Map.of());
    ScriptedJob.await(() -> Files.exists(out.resolve("val/000000004.safetensors")));
    Map<String, String> resume = ScriptedJob.from(job.stop(state));
    assertThat(out.resolve("summary.json")).doesNotExist();

    for (int parallelism : new int[] {3, 2}) {
      ScriptedJob.start(output(), ScriptedFeed.steady(), state, parallelism, resume).awaitEnd();
      assertWholeFeed();
    }
  }

  @Test
  void aCommitThatBreaksOffIsFinishedByTheNextTry() throws Exception {
    FolderLayout folder = new FolderLayout(out);
    FolderCommittable committable = stageThreeBatches();
    assertThat(out.resolve("train")).isEmptyDirectory();
    Path obstacle = Files.createDirectory(folder.batch("train", 1));

    assertThatThrownBy(() -> new FolderCommitter(folder).commit(committable))
        .hasMessageContaining("cannot write to folder " + out);
    assertThat(out.resolve("dictionary.jsonl")).hasContent("{}");
    assertThat(names("train")).containsExactly("000000000.safetensors", "000000001.safetensors");
    assertThat(out.resolve("summary.json")).doesNotExist();

    Files.delete(obstacle);
    for (int again = 0; again < 2; again++) {
      new FolderCommitter(folder).commit(committable);
      assertThat(out.resolve("dictionary.jsonl")).hasContent("{}");
      assertThat(out.resolve("rejected.jsonl")).isEmptyFile();
      assertThat(names("train")).hasSize(3);
      assertThat(out.resolve("summary.json")).exists();
    }
  }

  @Test
  void stagedFilesThatWereDeletedAreReported() throws Exception {
    FolderLayout folder = new FolderLayout(out);
    FolderCommittable committable = stageThreeBatches();
    Files.delete(
        FolderLayout.stagedBatch(folder.staging().resolve(committable.stagingName()), "train", 2));

    assertThatThrownBy(() -> new FolderCommitter(folder).commit(committable))
        .hasStackTraceContaining("000000002.safetensors is gone");
  }

  @Test
  void aMissingStepFailsTheCheckpoint() throws Exception {
    try (var writer = writer("a", FolderWriterState.NONE)) {
      writer.write(Either.Left(new Batch("train", 1, new byte[1])), null);
      assertThatThrownBy(() -> writer.flush(false)).hasMessageContaining("is missing");
    }
  }

  @Test
  void aMissingLastStepKeepsTheSummaryBack() throws Exception {
    try (var writer = writer("a", FolderWriterState.NONE)) {
      writer.write(Either.Left(Batch.end("train", 1)), null);
      writer.flush(false);
      assertThatThrownBy(() -> writer.flush(true)).hasMessageContaining("is missing");
    }
  }

  @Test
  void aWriterKeepsOutOtherJobsButNotItsOwnSuccessor() throws Exception {
    try (var first = writer("a", FolderWriterState.NONE)) {
      first.write(Either.Left(new Batch("train", 0, new byte[1])), null);
      assertThatThrownBy(() -> writer("b", FolderWriterState.NONE))
          .isInstanceOf(SuppressRestartsException.class)
          .hasStackTraceContaining("another run or feed is writing to " + out);
      FolderWriterState resumed = first.prepareCommit().iterator().next().after();
      assertThatThrownBy(() -> writer("b", resumed))
          .as("a resumed job restarts, and so waits")
          .isInstanceOf(IOException.class)
          .hasMessageContaining("another run or feed is writing");
      writer("a", FolderWriterState.NONE).close();
    }
    writer("b", FolderWriterState.NONE).close();
    assertThat(names(".staging")).isEmpty();
  }

  @Test
  void aWriterCommitsNothingToAFolderThatWasMadeAnew() throws Exception {
    try (var first = writer("a", FolderWriterState.NONE)) {
      FileUtils.cleanDirectory(out.toFile());
      try (var second = writer("b", FolderWriterState.NONE)) {
        for (FolderWriter writer : List.of(first, second)) {
          writer.write(Either.Left(new Batch("train", 0, new byte[1])), null);
        }
        assertThatThrownBy(first::prepareCommit).hasMessageContaining("was deleted");
        assertThat(second.prepareCommit()).hasSize(1);
      }
    }
  }

  @Test
  void aWriterRefusesBatchesThatItsStateDoesNotKnow() throws Exception {
    FolderLayout folder = new FolderLayout(out);
    FolderCommittable committable = stageThreeBatches();
    new FolderCommitter(folder).commit(committable);
    FolderWriterState state =
        FolderWriterState.read(
            FolderWriterState.FORMAT.open(FolderWriterState.FORMAT.write(committable.after())));
    writer("b", state).close();

    Files.writeString(folder.batch("train", 2), "another run's");
    for (FolderWriterState other : List.of(FolderWriterState.NONE, state)) {
      assertThatThrownBy(() -> writer("b", other))
          .hasStackTraceContaining("holds batches that this job's state does not know");
    }
    assertThat(out.resolve("dictionary.jsonl")).hasContent("{}");

    Files.delete(folder.batch("train", 2));
    writer("b", state).close();
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aWriterClosesOnAFullDiskAndDeletesWhatItStaged() throws Exception {
    try (var writer = writer("a", FolderWriterState.NONE)) {
      writer.write(Either.Left(new Batch("train", 0, new byte[1])), null);
      Path staging = out.resolve(".staging").resolve(names(".staging").get(0));
      Files.createSymbolicLink(staging.resolve("dictionary.jsonl"), Path.of("/dev/full"));
      writer.write(Either.Right(new Note(Note.Kind.DICTIONARY, "key", "{}")), null);
    }
    assertThat(names(".staging")).isEmpty();
  }

  private FolderWriter writer(String runId, FolderWriterState state) throws IOException {
    return new FolderWriter(
        new FolderLayout(out), List.of("train"), runId, state, new CheckpointDemand(new JobID()));
  }

  private FolderCommittable stageThreeBatches() throws Exception {
    try (var writer = writer("a", FolderWriterState.NONE)) {
      writer.write(Either.Right(new Note(Note.Kind.SUMMARY, "", "{}")), null);
      for (int step = 2; step >= 0; step--) {
        writer.write(Either.Left(new Batch("train", step, new byte[1])), null);
      }
      writer.write(Either.Right(new Note(Note.Kind.DICTIONARY, "key", "{}")), null);
      writer.flush(true);
      return writer.prepareCommit().iterator().next();
    }
  }

  private OutputConnector output() {
    return OutputConnector.choose(
        new OptionReader(Map.of("dir", ".")), out, Map.of(), ScriptedFeed.SPLITS, true);
  }

  private void assertWholeFeed() throws IOException {
    for (String split : ScriptedFeed.SPLITS) {
      assertThat(names(split)).hasSize((int) ScriptedFeed.steps(split));
      for (long step = 0; step < ScriptedFeed.steps(split); step++) {
        assertThat(out.resolve(split).resolve("%09d.safetensors".formatted(step)))
            .hasBinaryContent(ScriptedFeed.bytes(split, step));
      }
    }
    assertThat(Files.readAllLines(out.resolve("dictionary.jsonl")))
        .isEqualTo(ScriptedFeed.lines(Note.Kind.DICTIONARY));
    assertThat(Files.readAllLines(out.resolve("rejected.jsonl")))
        .isEqualTo(ScriptedFeed.lines(Note.Kind.REJECTED));
    assertThat(Files.readString(out.resolve("summary.json")))
        .startsWith("{\n")
        .isEqualToIgnoringWhitespace(ScriptedFeed.SUMMARY);
    assertThat(names(".staging")).isEmpty();
  }

  private List<String> names(String folder) throws IOException {
    try (Stream<Path> files = Files.list(out.resolve(folder))) {
      return files.map(file -> file.getFileName().toString()).sorted().toList();
    }
  }
}
