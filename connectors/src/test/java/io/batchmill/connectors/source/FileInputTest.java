package io.batchmill.connectors.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import io.batchmill.batch.Safetensors;
import io.batchmill.batch.Tensor;
import io.batchmill.counts.Counts;
import io.batchmill.ingest.ParsedRecords;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import io.batchmill.input.Warning;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files as a job's source reads them, without Flink. */
class FileInputTest {
  @TempDir Path folder;
  private final Counts total = new Counts();
  private final List<String> rows = new ArrayList<>();
  private final List<String> descriptions = new ArrayList<>();
  private final List<ParsedRecords> parsed = new ArrayList<>();

  private final class RowCollector implements ScanListener {
    @Override
    public void accepted(String place, long position, long time, Fields fields) throws Rejection {
      String text = fields.text("text");
      rows.add(text != null ? text : fields.text("src") + ">" + fields.text("dst"));
    }

    @Override
    public void parsed(Fields fields) {
      if (descriptions.isEmpty()) {
        descriptions.add(fields.describe());
      }
    }

    @Override
    public void skipped() {}

    @Override
    public void rejected(String place, String reason) {
      rows.add(reason);
    }
  }

  private void write(String name, String content) throws IOException {
    Files.createDirectories(folder.resolve(name).getParent());
    Files.writeString(folder.resolve(name), content);
  }

  /** Reads the input afresh, and returns the warnings. */
  private List<String> read(String keys) throws IOException {
    InputConnector input = input(keys);
    input.checkFreshStart();
    return read(input, input.initialSplits());
  }

  private List<String> read(InputConnector input, List<InputSplit> splits) throws IOException {
    rows.clear();
    parsed.clear();
    fetch(input, splits, Integer.MAX_VALUE);
    return parsed.stream()
        .flatMap(parsed -> parsed.counts().warnings().stream())
        .map(Warning::text)
        .toList();
  }

  private InputConnector input(String keys) {
    return TestInput.of(keys, folder, Map.of());
  }

  /** Starts a reader as a resumed job does, and stops it after some fetches. */
  private void fetch(InputConnector input, List<InputSplit> splits, int fetches)
      throws IOException {
    RecordEmitter emitter = new RecordEmitter(input);
    emitter.setOutput(
        block -> {
          parsed.add(block);
          block.counts().byName().forEach(total::add);
        });
    emitter.setListener(new RowCollector());
    try (SplitReader splitReader = input.newSplitReader(emitter, () -> {})) {
      splits.stream().filter(file -> !file.finished).forEach(splitReader::add);
      for (int i = 0; i < fetches && splitReader.fetch(); i++) {
        emitter.flush();
      }
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          graph    | e.csv   | ``                          | Title/,source,target,rating/0,1,2,5           | table, separated by ',', header in line 2; src from 'source', dst from 'target'; unused: column 1, 'rating'
          graph    | e.txt   | fields: {time: 4}           | 1 2 3 4                                       | table, separated by spaces, no header; src from column 1, dst from column 2, time from column 4; unused: column 3
          graph    | e.txt   | ``                          | %%MatrixMarket matrix coordinate/2 2 1/1 2    | table, separated by spaces, Matrix Market; src from column 1, dst from column 2
          labelled | s.csv   | fields: {features: [a, b]}  | label;a;b;c;d;e;f;g;h;i;j/x;1;2               | table, separated by ';', header in line 1; label from 'label', features from ['a', 'b']; unused: 'c', 'd', 'e', 'f', 'g', 'h' and 2 more
          graph    | e.jsonl | fields: {src: a.b}          | {"a":{"b":1},"DST":2,"at":[{}],"x\\ny":3}     | json; src from 'a.b', dst from 'dst'; unused: 'at', 'x y'
          graph    | e.jsonl | fields: {src: 1, dst: 3}    | [1,[2],3]                                     | json; src from column 1, dst from column 3; unused: column 2
          graph    | e.jsonl | format: debezium            | {"op":"c","after":{"src":1,"dst":2,"at":3}}   | debezium; src from 'src', dst from 'dst'; unused: 'at'
          text     | t.txt   | ``                          | Hello                                         | text; each line or record is a sentence
          """)
  void eachFormatSaysHowItWasRead(
      String kind, String name, String keys, String lines, String description) throws IOException {
    write(name, lines.replace('/', '\n'));
    assertThat(read("kind: %s, input: {file: %s, %s}".formatted(kind, name, keys))).isEmpty();
    assertThat(descriptions).containsExactly(description);
  }

  @Test
  void tensorsSayHowTheyWereRead() throws IOException {
    Tensor ids = Tensor.of(new int[] {1}, 1);
    Safetensors edges =
        new Safetensors(Map.of("op", "add"), Map.of("src", ids, "dst", ids, "t", ids));
    Files.write(folder.resolve("e.safetensors"), edges.toBytes());
    read("kind: graph, input: {file: e.safetensors}");
    assertThat(descriptions)
        .containsExactly(
            "safetensors; src from 'src', dst from 'dst', op from the metadata; unused: 't'");
  }

  @Test
  void aMixOfFormatsIsRefused() throws IOException {
    write("in/README.md", "About");
    write("in/train.jsonl", "{\"text\":\"a\"}");
    assertThatThrownBy(() -> read("kind: text, input: {file: in}"))
        .hasMessageContainingAll("README.md", "train.jsonl", "*.jsonl");
    assertThat(read("kind: text, input: {file: in, format: json}"))
        .singleElement(STRING)
        .contains("README.md");
    write("in/train.jsonl.1", "{\"text\":\"b\"}");
    assertThat(read("kind: text, input: {file: 'in/train*'}")).isEmpty();
    assertThat(rows).containsExactly("a", "b");
  }

  @Test
  void subfoldersThatAreLeftOutAreNamed() throws IOException {
    write("in/a.csv", "1,2");
    write("in/day=2/b.csv", "3,4");
    write("in/_temporary/c.csv", "5,6");
    assertThat(read("kind: graph, input: {file: in/}"))
        .singleElement(STRING)
        .contains("'day=2'", "'in/**'")
        .doesNotContain("_temporary");
    assertThat(read("kind: graph, input: {file: 'in/**'}")).isEmpty();
    assertThat(rows).containsExactly("1>2", "3>4");
  }

  @Test
  void aFileThatIsNotPlainTextIsPointedOut() throws IOException {
    write("t.csv", "id,text\n1,Hello");
    assertThat(read("kind: text, input: {file: t.csv}"))
        .singleElement(STRING)
        .contains("format: table");
    assertThat(read("kind: text, input: {file: t.csv, format: text}")).isEmpty();
    write("part-0", "{\"text\": \"Hello\"}");
    assertThat(read("kind: text, input: {file: part-0}"))
        .singleElement(STRING)
        .contains("format: json");
  }

  @Test
  void aWarningNamesItsLine() throws IOException {
    write("e.csv", "src,dst\n" + "ann,bob\n".repeat(200) + "#ai,ann");
    assertThat(read("kind: graph, node-ids: dense, input: {file: e.csv}"))
        .singleElement(STRING)
        .startsWith("e.csv:202: '#ai,ann'");
  }

  @Test
  void integersThatWereSavedAsFloatsArePointedOut() throws IOException {
    write("e.csv", "src,dst\n1,2.0\n2,1.0\n");
    assertThat(read("kind: graph, node-ids: dense, input: {file: e.csv}"))
        .singleElement(STRING)
        .contains("1 and 1.0", "node-ids: as-is");
    assertThat(read("kind: graph, input: {file: e.csv}")).isEmpty();
    write("e.csv", "src,dst\n10.0.0.1,v2.0\n1.05,007\n");
    assertThat(read("kind: graph, node-ids: dense, input: {file: e.csv}")).isEmpty();
    write("s.csv", "label\n1.0\n0.0\n");
    assertThat(read("kind: labelled, input: {file: s.csv}")).isEmpty();
    write("s.csv", "label\n1.0\n1\n");
    assertThat(read("kind: labelled, input: {file: s.csv}"))
        .singleElement(STRING)
        .contains("label-type: integer");
    assertThat(read("kind: labelled, label-type: integer, input: {file: s.csv}")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "s.csv, label;features/x;True FALSE",
    "s.csv, 'label;features/x;[True, False]'",
    "s.jsonl, '{\"label\":1,\"features\":[true,false]}'"
  })
  void trueAndFalseAreTheFeaturesOneAndZero(String name, String lines) throws IOException {
    write(name, lines.replace('/', '\n'));
    read("kind: labelled, input: {file: " + name + "}");
    assertThat(parsed.get(0).blocks().get(0).table().lists().get(0).values().toLongs())
        .containsExactly(Float.floatToIntBits(1), Float.floatToIntBits(0));
  }

  @Test
  void anIdThatIsNoIntegerIsRejectedWithTheRemedy() throws IOException {
    write(
        "e.jsonl",
        "{\"op\":\"c\",\"after\":{\"id\":\"3f2b8c1e-0d4a-4e6b-9a57-1c2d3e4f5a6b\",\"src\":1,\"dst\":2}}");
    read("kind: graph, input: {file: e.jsonl, format: debezium}");
    assertThat(rows).singleElement(STRING).contains("input.fields: {id: null}");
    read("kind: graph, input: {file: e.jsonl, format: debezium, fields: {id: null}}");
    assertThat(rows).containsExactly("1>2");
  }

  /** The expected rows are those that the first release reads. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        ",source,target/0,10,20 | 0>10",
        "target,source/1,2 | 1>2",
        ":START_ID,role,:END_ID/p1,lead,m1 | :START_ID>role p1>lead",
        "%%MatrixMarket matrix coordinate real general/9 9 1/1 2 1.5 | %%MatrixMarket>matrix 9>9"
            + " 1>2",
        "u,i,features/1,2,3,4/5,6,7,8 | u>i 1>2 5>6"
      })
  void aFileInStateThatNamesNoRulesKeepsItsReading(String lines, String edges) throws IOException {
    write("in/a.csv", lines.replace('/', '\n'));
    write("in/b.jsonl", "");
    InputConnector input = input("kind: graph, node-ids: dense, input: {file: in}");
    List<InputSplit> splits = input.initialSplits();
    splits.forEach(file -> file.parserState = "");
    read(input, splits);
    assertThat(String.join(" ", rows)).isEqualTo(edges);
  }

  @ParameterizedTest
  @ValueSource(strings = {"edges.csv", "edges.csv.gz"})
  void eachByteOnDiskIsCountedOnceAcrossResumes(String name) throws IOException {
    StringBuilder edges = new StringBuilder();
    new Random(1).ints(100_000).forEach(id -> edges.append(id).append(",1\n"));
    Path file = folder.resolve(name);
    try (OutputStream stored = Files.newOutputStream(file);
        OutputStream out = name.endsWith(".gz") ? new GZIPOutputStream(stored) : stored) {
      out.write(edges.toString().getBytes(UTF_8));
    }
    InputConnector input = input("kind: graph, input: {file: " + name + "}");
    List<InputSplit> splits = input.initialSplits();
    fetch(input, splits, 2);
    assertThat(total.get(Counts.FILE_BYTES) / (double) Files.size(file)).isBetween(0.6, 0.8);
    fetch(input, splits, 1);
    fetch(input, splits, 3);
    fetch(input, splits, Integer.MAX_VALUE);
    assertThat(total.get(Counts.READ)).isEqualTo(100_000);
    assertThat(total.get(Counts.FILE_BYTES)).isEqualTo(Files.size(file));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void rowGroupsAreSplitsThatResumeAnywhere(boolean byUri) throws IOException {
    Path file = Files.createDirectories(folder.resolve("in/day=1")).resolve("a b.parquet");
    Files.copy(Path.of("src/test/resources/row-groups.parquet"), file);
    InputConnector input =
        input("kind: graph, input: {file: '%s/in'}".formatted((byUri ? "file://" : "") + folder));
    List<InputSplit> splits = input.initialSplits();
    assertThat(splits).extracting(split -> split.nextOffset).containsExactly(0L, 50_001L, 100_001L);
    while (!splits.stream().allMatch(split -> split.finished)) {
      fetch(input, splits, 2);
    }
    assertThat(rows)
        .isEqualTo(IntStream.range(0, 150_000).mapToObj(i -> i % 100 + ">" + i / 100).toList());
    assertThat(total.get(Counts.FILE_BYTES))
        .isEqualTo(Files.size(file))
        .isEqualTo(input.fileBytes());
  }

  @Test
  void aUriMayBeAGlobAndNeedsItsFileSystem() throws IOException {
    write("in/a.csv", "1,2");
    write("in/sub/b.csv", "3,4");
    write("in/sub/_SUCCESS", "");
    read("kind: graph, input: {file: 'file://%s/in/**'}".formatted(folder));
    assertThat(rows).containsExactly("1>2", "3>4");
    assertThatThrownBy(() -> input("kind: graph, input: {file: 'absent://bucket/a'}"))
        .hasMessageContainingAll("input.file", "no file system for absent://", "plugins/");
    assertThatThrownBy(() -> input("kind: graph, input: {file: 'absent://id:s3/cret@bucket/a'}"))
        .hasMessageContaining("must not hold a password")
        .hasMessageNotContaining("cret");
  }

  @Test
  void aSymmetricMatrixIsMirroredUnlessTheFeedDoesThat() throws IOException {
    write("m.mtx", "%%MatrixMarket matrix coordinate pattern symmetric\n2 2 1\n2 1\n");
    read("kind: graph, input: {file: m.mtx}");
    assertThat(rows).containsExactly("2>1", "1>2");
    read("kind: graph, undirected: true, input: {file: m.mtx}");
    assertThat(rows).containsExactly("2>1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          input: {topic: t, backfill: {file: a}}                                      | input.backfill.until: is required
          input: {topic: t, backfill: {file: a, until: end}}                          | must be the time at which the topic takes over
          input: {topic: t, backfill: {until: 5}}                                     | input.backfill.file: is required
          input: {file: a, backfill: {file: a, until: 5}}                             | input.backfill: is for topics
          window: all, input: {topic: t, backfill: {file: a, until: 5, window: 1 d}}  | cannot be set when the feed is one window
          input: {topic: t, backfill: {file: a, until: 5, window: 1 d}}, targets: {topic: u, backfill: {file: a, until: 5, window: 2 d}} | targets.backfill.window: must be that of the other inputs
          """)
  void aWrongBackfillIsRefused(String keys, String problem) {
    assertThatThrownBy(() -> input("kind: graph, " + keys)).hasMessageContaining(problem);
  }
}
