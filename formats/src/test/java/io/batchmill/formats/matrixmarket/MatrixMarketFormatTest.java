package io.batchmill.formats.matrixmarket;

import static io.batchmill.formats.TestInput.GRAPH;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.batchmill.formats.TestInput;
import io.batchmill.formats.file.ReadingRules;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MatrixMarketFormatTest {
  @TempDir Path folder;

  private Path write(String lines) throws IOException {
    return Files.writeString(
        folder.resolve("m.mtx"), "%%MatrixMarket matrix " + lines.replace('/', '\n'));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          ``                       | coordinate real general/% a//9 9 1/ 1  2 1.5       | src=1 dst=2 weight=1.5
          ``                       | coordinate pattern symmetric/9 9 2/2 1/3 3/        | src=2 dst=1/src=1 dst=2/src=3 dst=3
          ``                       | Coordinate Integer Skew-Symmetric/9 9 1/2 1 -4     | src=2 dst=1 weight=-4/src=1 dst=2 weight=4
          ``                       | coordinate complex hermitian/9 9 1/2 1 1 1         | src=2 dst=1/src=1 dst=2
          fields: {src: 2, dst: 1, time: 3, weight: null} | coordinate real general/9 9 1/1 2 5 | src=2 dst=1 time=5
          separator: space         | coordinate real symmetric/9 9 1/2 1 5              | src=2 dst=1
          ``                       | coordinate real general/9 9 1/1 2                  | rejected: the entry has 2 numbers, and the banner calls for 3
          ``                       | coordinate pattern general/9 9 1/1 2/3 4           | src=1 dst=2/rejected: line 2 announces only 1 entries
          ``                       | coordinate pattern general/9 3 1/4 4               | rejected: the column is 4, and the matrix has 1 to 3; for ids from 0, set input.format: table
          """)
  void entriesAreEdges(String settings, String lines, String edges) throws IOException {
    assertThat(TestInput.withoutLines(TestInput.file(GRAPH, settings, write(lines))))
        .containsExactly(edges.split("/"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "array real general/1 1/5 | save the matrix as a sparse one",
        "coordinate real/1 1 1 | set input.format: table",
        "coordinate real general/9 9 | line 2 must give the rows, columns and entries",
        "coordinate pattern general/9 9 2/1 2 | cut short: line 2 announces 2 entries, and 1 follow"
      })
  void anUnusableFileIsRefused(String lines, String problem) {
    assertThatThrownBy(() -> TestInput.file(GRAPH, "", write(lines)))
        .hasMessageContainingAll("m.mtx", problem);
  }

  @Test
  void aFileThatBeganAsATableStaysOne() throws IOException {
    Path file = write("coordinate real symmetric/9 9 1/2 1 5");
    assertThat(TestInput.file(GRAPH, "", file, ReadingRules.V2)).containsExactly("3: src=2 dst=1");
  }
}
