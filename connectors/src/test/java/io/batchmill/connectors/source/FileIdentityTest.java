package io.batchmill.connectors.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What may happen to a feed's files between two runs, and during one. */
class FileIdentityTest {
  /** More rows than one fetch takes. */
  private static final String ROWS = "1,2\n".repeat(50_000);

  @TempDir Path root;
  private Path folder;
  private Path file;

  @BeforeEach
  void writeInput() throws IOException {
    folder = root.resolve("job");
    Path in = Files.createDirectories(folder.resolve("in"));
    file = Files.writeString(in.resolve("a.csv"), ROWS);
    Files.writeString(in.resolve("b.csv"), "3,4\n");
  }

  @ParameterizedTest
  @CsvSource({
    "replace, a.csv has changed",
    "append, a.csv has changed",
    "remove, a.csv has been removed",
    "rename, a.csv has been removed",
    "add, c.csv has been added"
  })
  void aResumeIsRefused(String change, String reason) throws IOException {
    EnumeratorState.OfInput first = submit();
    applyChange(change);
    assertThatThrownBy(() -> first.identity().requireSameFiles(first.splitIds(), submit()))
        .hasMessageContaining(reason);
  }

  @Test
  void theSameContentResumesWithAnotherTimeAndInAnotherFolder() throws IOException {
    EnumeratorState.OfInput first = submit();
    applyChange("touch");
    folder = Files.move(folder, root.resolve("moved"));
    assertThatCode(() -> first.identity().requireSameFiles(first.splitIds(), submit()))
        .doesNotThrowAnyException();
  }

  @Test
  void stateWithoutFingerprintsStillKnowsItsFiles() throws IOException {
    List<String> known = submit().splitIds();
    InputIdentity.UNKNOWN.requireSameFiles(known, submit());
    applyChange("add");
    assertThatThrownBy(() -> InputIdentity.UNKNOWN.requireSameFiles(known, submit()))
        .hasMessageContaining("c.csv has been added");
  }

  @ParameterizedTest
  @CsvSource({
    "replace, a.csv has changed",
    "append, a.csv has changed",
    "remove, a.csv has been removed"
  })
  void aChangeFailsTheReaderThatIsAtTheFileAndTheOneThatRestarts(String change, String reason)
      throws IOException {
    EnumeratorState state = EnumeratorState.initial(List.of(input()));
    InputConnector input = input();
    try (SplitReader reading = open(input, state)) {
      reading.fetch();
      applyChange(change);
      try (SplitReader restarted = open(input, state)) {
        assertThatThrownBy(restarted::fetch).hasMessageContaining(reason);
      }
      assertThatThrownBy(reading::fetch).hasMessageContaining(reason);
    }
  }

  @Test
  void aFileThatIsOnlyTouchedIsReadToItsEnd() throws IOException {
    EnumeratorState state = EnumeratorState.initial(List.of(input()));
    try (SplitReader reading = open(input(), state)) {
      while (reading.fetch()) {
        applyChange("touch");
      }
    }
    assertThat(state.unassigned()).allMatch(split -> split.finished);
  }

  private void applyChange(String change) throws IOException {
    switch (change) {
      case "replace" -> {
        Files.writeString(file, ROWS.replace('2', '9'));
        applyChange("touch");
      }
      case "append" -> Files.writeString(file, "5,6\n", StandardOpenOption.APPEND);
      case "remove" -> Files.delete(file);
      case "rename" -> Files.move(file, file.resolveSibling("c.csv"));
      case "add" -> Files.copy(file, file.resolveSibling("c.csv"));
      default -> Files.setLastModifiedTime(file, FileTime.fromMillis(1_000_000));
    }
  }

  private InputConnector input() {
    return TestInput.of("kind: graph, input: {file: in}", folder, Map.of());
  }

  private EnumeratorState.OfInput submit() {
    return EnumeratorState.initial(List.of(input())).inputs().get(0);
  }

  private static SplitReader open(InputConnector input, EnumeratorState state) {
    SplitReader splitReader =
        new VerifyingSplitReader(
            input.newSplitReader(new RecordEmitter(input), () -> {}),
            state.inputs().get(0).identity().files());
    state.unassigned().forEach(splitReader::add);
    return splitReader;
  }
}
