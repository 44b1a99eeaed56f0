package io.batchmill.formats;

import static io.batchmill.formats.TestInput.GRAPH;
import static io.batchmill.formats.TestInput.TEXT;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.github.luben.zstd.ZstdOutputStream;
import io.batchmill.formats.file.LocalStorage;
import io.batchmill.formats.file.Utf8;
import io.batchmill.input.FieldNames;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class InputFilesTest {
  @TempDir Path folder;

  private List<String> list(String pattern) throws IOException {
    return InputFiles.find(new LocalStorage(folder.toString()), pattern, file -> false)
        .paths()
        .stream()
        .map(f -> folder.relativize(Path.of(f)).toString())
        .toList();
  }

  @Test
  void listsFilesFoldersAndGlobs() throws IOException {
    Files.createDirectories(folder.resolve("d/sub"));
    for (String name : List.of("b.csv", "a.csv", "c[1].txt", ".x.csv", "_SUCCESS", "sub/e.csv")) {
      Files.createFile(folder.resolve("d/" + name));
    }
    assertThat(list("d")).containsExactly("d/a.csv", "d/b.csv", "d/c[1].txt");
    assertThat(list("d/c[1].txt")).containsExactly("d/c[1].txt");
    assertThat(list(folder + "/d/*.csv")).containsExactly("d/a.csv", "d/b.csv");
    assertThat(list("*/**/*.csv")).containsExactly("d/a.csv", "d/b.csv", "d/sub/e.csv");
    assertThatThrownBy(() -> list("d/*.json")).hasMessageContaining("no file matches");
    assertThatThrownBy(() -> list("e.csv")).hasMessageContaining("there is no file");
    assertThatThrownBy(() -> list(".")).hasMessageContainingAll("holds no files", "'./**'");
    assertThatThrownBy(() -> list("d/[a")).hasMessageContaining("no valid path or glob");
  }

  @ParameterizedTest
  @ValueSource(strings = {"gz", "zst"})
  void aPackedFileIsReadByTheExtensionBeforeIt(String packing) throws IOException {
    Path file = folder.resolve("e.JSONL." + packing);
    try (OutputStream stored = Files.newOutputStream(file);
        OutputStream out =
            packing.equals("gz") ? new GZIPOutputStream(stored) : new ZstdOutputStream(stored)) {
      out.write("{\"src\":1,\"dst\":2}\n".getBytes(UTF_8));
    }
    assertThat(TestInput.file(GRAPH, "", file)).containsExactly("1: src=1 dst=2");
    // Packed files may be joined end to end.
    Files.write(file, Files.readAllBytes(file), StandardOpenOption.APPEND);
    assertThat(TestInput.file(GRAPH, "", file)).hasSize(2);
    Files.write(file, Arrays.copyOf(Files.readAllBytes(file), 15));
    assertThatThrownBy(() -> TestInput.file(GRAPH, "", file)).hasMessageContaining("cut short");
  }

  @ParameterizedTest
  @CsvSource({
    "504152311504150a6869, Parquet",
    "28b52ffd04580a6869, Zstandard",
    "1f8b08000a6869, .gz",
    "504b03040a6869, zip",
    "934e554d50590a6869, numpy",
    "fffe68006900, input.encoding: UTF-16",
    "0100020003000400050006000700080009000a6869, binary"
  })
  void binaryFilesAreRefusedWhateverTheirName(String hex, String cause) throws IOException {
    Path file = Files.write(folder.resolve("part-0"), HexFormat.of().parseHex(hex));
    for (String format : List.of("text", "table", "json")) {
      assertThatThrownBy(() -> TestInput.file(TEXT, "format: " + format, file))
          .hasNoCause()
          .hasMessageContainingAll("part-0", cause);
    }
  }

  @Test
  void textMayStartAsABinaryFileDoesOrHaveADamagedLine() throws IOException {
    Path file = Files.writeString(folder.resolve("genes"), "PAR1,F2\n" + "\0".repeat(99) + "\na,b");
    assertThat(TestInput.file(GRAPH, "", file))
        .hasSize(3)
        .startsWith("1: src=PAR1 dst=F2")
        .endsWith("3: src=a dst=b");
  }

  @ParameterizedTest
  @ValueSource(strings = {"windows-1252", "UTF-16", "UTF-16LE", "GB18030"})
  void filesAndTopicsMayHaveAnotherEncoding(String name) throws IOException {
    Charset charset = Charset.forName(name);
    String json = "{\"src\":\"é\",\"dst\":\"€\"}";
    Path table = Files.writeString(folder.resolve("e.csv"), "src,dst\r\né,€\r\n", charset);
    Path array = Files.writeString(folder.resolve("e.json"), "[\n" + json + "]", charset);
    assertThat(TestInput.file(GRAPH, "encoding: " + name, table)).containsExactly("2: src=é dst=€");
    assertThat(TestInput.file(GRAPH, "encoding: " + name, array)).containsExactly("2: src=é dst=€");
    assertThat(TestInput.of(GRAPH, "encoding: " + name).topic(List.of(json.getBytes(charset))))
        .containsExactly("src=é dst=€");
  }

  @Test
  void bytesThatTheEncodingLacksCostOneRecord() throws IOException {
    Path file = Files.writeString(folder.resolve("t"), "a\n\u0081\nb\n", ISO_8859_1);
    assertThat(TestInput.file(TEXT, "encoding: windows-1252", file))
        .satisfiesExactly(
            row -> assertThat(row).isEqualTo("1: text=a"),
            row -> assertThat(row).contains("2: rejected", "input.encoding"),
            row -> assertThat(row).isEqualTo("3: text=b"));
    assertThat(TestInput.of(TEXT, "format: text, encoding: ascii").topic("é"))
        .containsExactly("rejected: not valid US-ASCII; check input.encoding");
    assertThatThrownBy(
            () -> TestInput.file(TEXT, "encoding: latin1", Files.writeString(file, "\uFEFFé")))
        .hasMessageContaining("remove input.encoding");
  }

  @Test
  void linesKeepTheirNumbersAcrossBuffersAndPastTheLimit() throws IOException {
    String full = "x".repeat((1 << 16) - 4);
    String text = "\uFEFF" + full + "\r\n \r# a \n" + "y".repeat(Utf8.MAX_RECORD_BYTES + 1) + "\nz";
    assertThat(TestInput.file(TEXT, "", Files.writeString(folder.resolve("t.txt"), text)))
        .containsExactly(
            "1: text=" + full,
            "3: text=# a ",
            "4: rejected: the record is over the limit of 16 MiB",
            "5: text=z");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          cora-edges.txt     | graph | ``                                    | 5429   | src=163 dst=402
          bitcoin-otc.csv    | graph | ``                                    | 35592  | src=6 dst=2
          umls.tsv           | graph | fields: {src: 1, relation: 2, dst: 3} | 5216   | relation=location_of
          wn18rr.tsv         | graph | fields: {src: 1, relation: 2, dst: 3} | 86835  | dst=00260622 relation=_hypernym
          movietweetings.dat | graph | separator: '::', fields: {time: 4}    | 100000 | src=1 dst=1074638 time=1365029107
          cora-labels.txt    | label | fields: {id: 1, label: 2}             | 2708   | label=0 id=0
          ecoli.data         | label | fields: {label: 9, features: [2, 8]}  | 336    | label=cp features=[0.49, 0.35]
          mammography.csv    | label | fields: {label: 7}                    | 11183  | label=-1
          shakespeare.txt    | text  | ``                                    | 32777  | text=First Citizen:
          wikitext-2.txt     | text  | ``                                    | 2461   | text= = Homarus gammarus =
          """)
  void publicDataSetsAreReadAsTheyAre(
      String name, String kind, String settings, int rows, String first) throws IOException {
    String data = System.getenv("BATCHMILL_DATA");
    assumeTrue(data != null, "BATCHMILL_DATA does not name the folder of data sets");
    FieldNames names = Map.of("graph", GRAPH, "label", TestInput.LABELLED, "text", TEXT).get(kind);
    List<String> read =
        TestInput.withoutLines(TestInput.file(names, settings, Path.of(data, name)));
    assertThat(read).hasSize(rows).noneMatch(row -> row.matches("(rejected|warning): .*"));
    assertThat(read.get(0)).contains(first);
  }
}
