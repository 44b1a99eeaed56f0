package io.batchmill.formats.avro;

import static io.batchmill.formats.TestInput.GRAPH;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.batchmill.formats.TestInput;
import io.batchmill.formats.file.ReadingRules;
import io.batchmill.formats.parser.FileRecords;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AvroFileTest {
  private static final Schema EDGE =
      SchemaBuilder.record("Edge").fields().requiredLong("src").requiredString("dst").endRecord();

  @TempDir Path folder;

  /** Writes 30 edges in blocks of ten. */
  private Path write(String codec) throws IOException {
    Path file = folder.resolve("e.avro");
    try (DataFileWriter<GenericRecord> out = new DataFileWriter<>(new GenericDatumWriter<>())) {
      out.setCodec(CodecFactory.fromString(codec)).create(EDGE, file.toFile());
      for (long i = 1; i <= 30; i++) {
        out.append(new GenericRecordBuilder(EDGE).set("src", i).set("dst", "n" + i).build());
        if (i % 10 == 0) {
          out.sync();
        }
      }
    }
    return file;
  }

  @ParameterizedTest
  @ValueSource(strings = {"null", "deflate", "snappy", "zstandard", "bzip2", "xz"})
  void everyCodecGivesTheSameRows(String codec) throws IOException {
    assertThat(TestInput.file(GRAPH, "", write(codec)))
        .isEqualTo(
            IntStream.rangeClosed(1, 30).mapToObj("%1$d: src=%1$d dst=n%1$d"::formatted).toList());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          id       | float        | 0.1
          id       | flag         | true
          id       | symbol       | b
          id       | uuid         | 00112233-4455-6677-8899-aabbccddeeff
          id       | decimal      | -12.50
          id       | fixed        | 12345678901234567.123
          id       | date         | 2024-03-25
          id       | clock        | 14:05:01
          id       | ms           | 2024-03-25T14:05:00.123Z
          id       | us           | 2024-03-25T14:05:00.123456Z
          id       | map.k        | 1
          id       | chain.next.X | two
          features | floats       | [0.5, -2]
          payload  | string       | "é\\n"
          payload  | chain        | {"x":1,"next":{"x":"two","next":null}}
          """)
  void eachTypeIsReadAndSoIsItsNull(String field, String place, String value) throws IOException {
    assertThat(TestInput.column(field, place, TestInput.written("types.avro")))
        .containsExactly(value, "");
  }

  @Test
  void aResumePassesOverWholeBlocks() throws Exception {
    try (FileRecords records = TestInput.open(GRAPH, "", write("deflate"), ReadingRules.LATEST)) {
      records.skipTo(25);
      assertThat(records.next()).isTrue();
      assertThat(records.line()).isEqualTo(21);
      assertThat(records.fields().integer("src")).isEqualTo(21);
    }
  }

  @Test
  void aFileThatIsCutAnywhereButBetweenBlocksIsRefused() throws IOException {
    Path file = write("null");
    byte[] bytes = Files.readAllBytes(file);
    List<Integer> rowsOfReadable = new ArrayList<>();
    for (int length = 4; length < bytes.length; length++) {
      try {
        rowsOfReadable.add(
            TestInput.file(GRAPH, "", Files.write(file, Arrays.copyOf(bytes, length))).size());
      } catch (IOException e) {
        assertThat(e).hasMessageEndingWith("e.avro: it is cut short");
      }
    }
    assertThat(rowsOfReadable).containsExactly(0, 10, 20);
  }

  @Test
  void aDamagedBlockIsNamedByItsFirstRecord() throws IOException {
    Path file = write("snappy");
    byte[] bytes = Files.readAllBytes(file);
    bytes[bytes.length - 25]++;
    assertThatThrownBy(() -> TestInput.file(GRAPH, "", Files.write(file, bytes)))
        .hasMessageContaining("e.avro: it is damaged at record 21");
    assertThatThrownBy(() -> TestInput.file(GRAPH, "", Files.writeString(file, "1,2")))
        .hasMessageContaining("no Avro container file");
  }
}
