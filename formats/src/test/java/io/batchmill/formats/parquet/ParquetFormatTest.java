package io.batchmill.formats.parquet;

import static io.batchmill.formats.TestInput.GRAPH;
import static io.batchmill.formats.TestInput.written;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.batchmill.formats.TestInput;
import io.batchmill.formats.file.ReadingRules;
import io.batchmill.formats.parser.FileRecords;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ParquetFormatTest {
  private static final List<String> EDGES =
      IntStream.range(0, 50)
          .mapToObj(
              i ->
                  "%d: src=%d dst=n%d".formatted(i + 1, i, i % 7)
                      + (i % 3 == 0 ? "" : " weight=" + (i + 0.5)))
          .toList();

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"none", "snappy", "gzip", "zstd", "brotli", "lz4", "v2"})
  void everyCodecAndPageVersionGivesTheSameRows(String kind) throws IOException {
    assertThat(TestInput.file(GRAPH, "", written("edges-" + kind + ".parquet"))).isEqualTo(EDGES);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          id       | int8       | -7
          id       | 1          | -7
          id       | uint32     | 4294967295
          id       | uint64     | 18446744073709551615
          id       | half       | 1.5
          id       | float      | 0.1
          id       | WHOLE      | 3
          id       | flag       | true
          id       | binary     | rejected: 'id' is binary data, and not text in UTF-8
          id       | uuid       | 00112233-4455-6677-8899-aabbccddeeff
          id       | decimal9   | -12.50
          id       | decimal30  | 12345678901234567890.123
          id       | date       | 2024-03-25
          id       | clock      | 14:05:01
          id       | ms         | 2024-03-25T14:05:00.123Z
          id       | us         | 2024-03-25T14:05:00.123456Z
          id       | ns         | 1969-12-31T23:59:59.999999999Z
          id       | point.x    | 4
          id       | map.l      | 2
          id       | point      | rejected: 'id' must be a single value, not a list or a record; give a dotted path in input.fields
          features | floats     | [0.5, -2]
          features | empty      | []
          features | point.tags | [a, b]
          features | holes      | rejected: element 2 of 'features' is null
          features | matrix     | rejected: element 1 of 'features' is nested
          payload  | string     | "é\\n"
          payload  | binary     | "/wA="
          payload  | matrix     | [[1],[],null,[2,3]]
          payload  | points     | [{"x":1,"Tags":null},{"x":null,"Tags":["c"]}]
          payload  | map        | {"k":1,"l":2}
          """)
  void eachTypeIsReadAndSoIsItsNull(String field, String place, String value) throws IOException {
    assertThat(TestInput.column(field, place, written("types.parquet"))).containsExactly(value, "");
  }

  @Test
  void olderTimestampsAndListsAreRead() throws IOException {
    Path file = written("old-types.parquet");
    assertThat(TestInput.column("id", "us", file)).startsWith("2024-03-25T14:05:00.123456Z");
    assertThat(TestInput.column("features", "floats", file)).containsExactly("[0.5, -2]", "");
  }

  @Test
  void aListGathersColumnsAndLists() throws IOException {
    assertThat(TestInput.column("features", "[half, vector, point.x]", written("types.parquet")))
        .containsExactly(
            "[1.5, 1, 2, 4]", "rejected: no 'features' field: 'half' is absent or empty");
  }

  @Test
  void aDataFrameIsReadAsItsTableWouldBe() throws Exception {
    Path file = written("pandas.parquet");
    assertThat(TestInput.file(GRAPH, "", file))
        .containsExactly(
            "1: src=a dst=20", "2: rejected: no 'dst' field: 'target' is absent or empty");
    try (FileRecords records = TestInput.open(GRAPH, "", file, ReadingRules.LATEST)) {
      records.next();
      assertThat(records.raw()).isEqualTo("{\"target\":20.0,\"source\":\"a\"}");
      assertThat(records.fields().describe())
          .isEqualTo(
              "parquet; src from 'source', dst from 'target'; unused: 'rating', '__index_level_0__'");
    }
  }

  @Test
  void aMissingColumnIsNamed() throws IOException {
    Path file = written("edges-zstd.parquet");
    assertThatThrownBy(() -> TestInput.file(GRAPH, "fields: {src: payer}", file))
        .hasMessageContaining("no column 'payer', but only 'src', 'dst', 'weight'");
    assertThat(TestInput.file(GRAPH, "fields: {time: at}", file))
        .hasSize(51)
        .anyMatch(row -> row.startsWith("1: warning: the schema has no column 'at'"));
  }

  @Test
  void partitionFoldersGiveFields() throws IOException {
    List<String> parts = List.of("a%2Fb+c/time=7", "__HIVE_DEFAULT_PARTITION__/time=8");
    for (String part : parts) {
      Path partition = Files.createDirectories(folder.resolve("id=1/relation=" + part));
      Files.copy(written("pandas.parquet"), partition.resolve("part-0.parquet"));
      Files.createFile(partition.resolve("_SUCCESS"));
    }
    assertThat(TestInput.file(GRAPH, "", folder.resolve("id=1")))
        .filteredOn(row -> row.startsWith("1: "))
        .containsExactly("1: src=a dst=20 time=8", "1: src=a dst=20 relation=a/b+c time=7");
  }

  @Test
  void skippedRowGroupsAndUnusedColumnsAreNotRead() throws Exception {
    byte[] bytes = Files.readAllBytes(written("edges-none.parquet"));
    bytes[40]++; // It is in the first page of the first column.
    Path file = Files.write(folder.resolve("e.parquet"), bytes);
    assertThatThrownBy(() -> TestInput.file(GRAPH, "", file))
        .hasMessageContainingAll("e.parquet", "'src'", "from row 1 on", "checksum");
    assertThat(TestInput.column("id", "dst", file)).hasSize(50);
    try (FileRecords records = TestInput.open(GRAPH, "", file, ReadingRules.LATEST)) {
      records.skipTo(33);
      assertThat(records.next()).isTrue();
      assertThat(records.line()).isEqualTo(31);
      assertThat(records.fields().integer("src")).isEqualTo(30);
    }
  }

  @Test
  void aFileThatIsCutShortOrNoParquetIsRefused() throws IOException {
    byte[] bytes = Files.readAllBytes(written("edges-snappy.parquet"));
    Path file = Files.write(folder.resolve("e.parquet"), Arrays.copyOf(bytes, bytes.length - 1));
    assertThatThrownBy(() -> TestInput.file(GRAPH, "", file)).hasMessageContaining("cut short");
    for (String text : List.of("", "src,dst\n1,2\n3,4\n")) {
      Files.writeString(file, text);
      assertThatThrownBy(() -> TestInput.file(GRAPH, "", file))
          .hasMessageContaining("e.parquet: it is no Parquet file");
    }
  }

  @Test
  void aDamagedByteNeverEscapesAsAnotherError() throws IOException {
    byte[] bytes = Files.readAllBytes(written("edges-snappy.parquet"));
    Random random = new Random(1);
    int refused = 0;
    for (int trial = 0; trial < 300; trial++) {
      byte[] damaged = bytes.clone();
      damaged[random.nextInt(damaged.length)] ^= (byte) (1 << random.nextInt(8));
      try {
        TestInput.file(GRAPH, "", Files.write(folder.resolve("e.parquet"), damaged));
      } catch (IOException e) {
        assertThat(e).hasMessageContaining("e.parquet").hasNoCause();
        refused++;
      }
    }
    assertThat(refused).isGreaterThan(150);
  }
}
