package io.batchmill.jobs.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.batchmill.batch.Safetensors;
import io.batchmill.batch.Tensor;
import io.batchmill.feed.Feed;
import io.batchmill.formats.FileFormat;
import io.batchmill.formats.Formats;
import io.batchmill.formats.file.LocalStorage;
import io.batchmill.formats.file.ReadingRules;
import io.batchmill.formats.parser.FileRecords;
import io.batchmill.formats.parser.RecordFormat;
import io.batchmill.formats.parser.RecordParser;
import io.batchmill.ingest.ParsedRecords;
import io.batchmill.ingest.ParsedRecordsBuilder;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import io.batchmill.jobs.job.Job;
import io.batchmill.options.OptionReader;
import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.yaml.snakeyaml.Yaml;

/**
 * Checks that any damaged record is accepted, skipped, or rejected with a reason and no side
 * effect.
 */
@ParameterizedClass(name = "{0}, {1}")
@MethodSource("feeds")
class InputFuzzTest {
  private static final String GRAPH = "kind: graph, strategy: weighted, fanouts: [1], negatives: 1";
  private static final String TEXT = "kind: text";
  private static final String LABELLED = "kind: labelled";

  @Parameter(0)
  String keys = "";

  @Parameter(1)
  String inputKeys = "";

  @Parameter(2)
  List<byte[]> samples = List.of();

  @TempDir Path folder;

  private Feed feed;
  private RecordFormat format;
  private FileFormat files;
  private ParsedRecordsBuilder builder;
  private int accepted;
  private int rejected;

  private interface ParsedRecord {
    @Nullable Fields fields() throws Rejection;
  }

  static Stream<Arguments> feeds() {
    return Stream.of(
        feed(
            GRAPH,
            "format: json",
            "{'src':1,'dst':'2','weight':0.5,'time':'2024-03-25T14:05:00+01:00','id':7}",
            "{'SRC':1.63e+02,'dst':3,'op':'delete','relation':'r','time':1.5,'x':[{'y':null}]}",
            "{'src':'1,234','dst':2,'weight':'1.234,5','time':'Mon, 25 Mar 2024 14:05:00 GMT'}",
            "{'src':1,'dst':2,'time':'2024/3/25 2:05 PM'}",
            "{'src':1,'dst':2,'time':'25.03.2024 14:05:00,5'}",
            "[\n{'src':1,'dst':2},\n{'src':3,'dst':4,'relation':'a\\'b'}\n]"),
        feed(
            GRAPH + ", node-ids: dense",
            "format: table, time-unit: s",
            "src,dst,weight,time",
            "a,'b, c',1,1700000000.25",
            "# a comment\nsrc;dst;weight\n1;2;0,5\n3;'4\n5';2,25",
            "Title\n\nfrom\tto\n1\t2\n3\t4",
            "1 2\n3  4\n",
            ",target,source\n0,a,b\n#c,d,e",
            "%%MatrixMarket matrix coordinate\n% a\n2 2 1\n1 2",
            "u,i,feature_list\n1,2,3,4"),
        feed(
            GRAPH,
            "format: debezium, fields: {time: source.ts_ms}",
            "{'op':'u','before':{'src':1,'dst':2},'after':{'src':1,'dst':3},'source':{'ts_ms':5}}",
            "{'schema':{},'payload':{'op':'d','before':{'src':1,'dst':2,'id':3},'after':null}}",
            "{'schema':{'fields':[{'field':'after','fields':[{'field':'weight','parameters':"
                + "{'scale':'2'},'name':'org.apache.kafka.connect.data.Decimal'}]}]},'payload':"
                + "{'op':'c','after':{'src':{'scale':0,'value':'AQ=='},'dst':2,'weight':'AfQ='}}}",
            "{'op':'c','after':{'src':1,'dst':2,'weight':2}}"),
        feed(
            TEXT + ", max-length: 3",
            "format: json",
            "{'text':'one two \\u00e9 three\\nfour','time':5}",
            "{'tokens':['a','b c',1]}",
            "{'input_ids':[1,2,3]}",
            "{'input_ids':'[1, 2]'}"),
        feed(TEXT, "format: text", "one two\tthree", "\uFEFFé\r\n\r\nmore"),
        feed(
            TEXT,
            "format: table",
            "text,time",
            "'a, b',5",
            "tokens|time\n[a b]|1\n[\"x\"]|2\nx y|3"),
        feed(
            LABELLED,
            "format: json, fields: {label: m.y, payload: m}",
            "{'m':{'y':'cat','z':[1.10,NaN]},'features':[1,2.5e3],'id':'a','group':4}",
            "{'m.y':7,'features':'[1, 2]'}"),
        feed(
            LABELLED,
            "format: table, fields: {features: [a, b], payload: a}",
            "label,a,b",
            "cat,1,'2,5'",
            "Notes\nlabel;a;b\ncat;1;2,5\nb;a;label\n3;4;dog"),
        arguments(GRAPH, "format: safetensors", tensors()),
        arguments(LABELLED, "format: safetensors, fields: {payload: features}", tensors()));
  }

  private static Arguments feed(String keys, String inputKeys, String... samples) {
    return arguments(
        keys,
        inputKeys,
        Stream.of(samples).map(sample -> sample.replace('\'', '"').getBytes(UTF_8)).toList());
  }

  private static List<byte[]> tensors() {
    Tensor ids = Tensor.of(new long[] {1, 1L << 40}, 2);
    Tensor floats = Tensor.of(new float[] {0.5f, 2, 3, 4}, 2, 2);
    Tensor scalar = Tensor.of(new int[] {300});
    return List.of(
        new Safetensors(Map.of("op", "add"), Map.of("src", ids, "dst", ids, "time", scalar))
            .toBytes(),
        new Safetensors(Map.of(), Map.of("label", ids, "features", floats)).toBytes());
  }

  @BeforeEach
  void readSettings() throws IOException {
    Files.createFile(folder.resolve("input"));
    Map<?, ?> input = new Yaml().load("{file: input, " + inputKeys + "}");
    Map<String, Object> settings = new HashMap<>(new Yaml().load("{" + keys + "}"));
    settings.putAll(Map.of("input", input, "output", Map.of("dir", "out")));
    OptionReader job = new OptionReader(Map.of("feeds", Map.of("f", settings)));
    feed = Job.read("fuzz", job, folder).feeds().get(0).feed();
    Formats.FeedTraits traits =
        new Formats.FeedTraits(feed.fieldNames(), keys.contains(TEXT), false);
    format = Formats.forTopic(new OptionReader(input), folder, traits);
    files = new FileFormat(new OptionReader(input), new LocalStorage(folder.toString()), traits);
    builder = new ParsedRecordsBuilder(feed);
  }

  @AfterEach
  void someRecordsWereAcceptedAndSomeRejected() {
    assertThat(accepted).isGreaterThan(10);
    assertThat(rejected).isGreaterThan(10);
  }

  @Test
  void recordsOfATopicReadTheSameAfterARestart() {
    List<byte[]> partition = new ArrayList<>();
    new Mutator()
        .feed(
            5_000,
            samples,
            record -> {
              partition.add(record);
              // A table learns from its first records, so partitions are short.
              if (partition.size() == 5) {
                readPartition(partition);
                partition.clear();
              }
            });
  }

  private void readPartition(List<byte[]> records) {
    RecordParser uninterrupted = format.newParser("");
    for (byte[] record : records) {
      RecordParser restarted = format.newParser(uninterrupted.state());
      String text = new String(record, UTF_8);
      assertThat(readRows(() -> restarted.parse(record)))
          .as(text)
          .isEqualTo(readRows(() -> uninterrupted.parse(record)));
    }
  }

  @Test
  void aFileIsReadToItsEndOrRefusedByName() {
    Path file = folder.resolve("input");
    new Mutator()
        .feed(
            1_000,
            samples,
            content -> {
              Files.write(file, content);
              try (FileRecords records = files.open(file.toString(), ReadingRules.LATEST)) {
                for (long line = 0; records.next(); line = records.line()) {
                  assertThat(records.line())
                      .isGreaterThan(line)
                      .isLessThanOrEqualTo(content.length);
                  readRows(records::fields);
                }
              } catch (IOException unusable) {
                assertThat(unusable).hasMessageContaining(file.toString());
              }
            });
  }

  /** Returns the reason for each rejected row, and then the bytes of the accepted ones. */
  private List<Object> readRows(ParsedRecord record) {
    List<Object> outcome = new ArrayList<>();
    int rows = 0;
    try {
      Fields fields = record.fields();
      if (fields != null) {
        assertThat(fields.describe()).hasSizeBetween(4, 1000).doesNotContain("\n");
      }
      for (boolean more = fields != null; more && fields != null; more = fields.nextRow()) {
        try {
          long millis = fields.time(feed.settings().timeUnit()).orElse(0);
          rows += builder.accept(fields, 0, millis, rows) ? 1 : 0;
        } catch (Rejection e) {
          outcome.add(checkReason(e));
        }
      }
    } catch (Rejection e) {
      outcome.add(checkReason(e));
    }
    accepted += rows;
    byte[] stored = new WireWriter().put(builder.take()).toBytes();
    ParsedRecords parsed = ParsedRecords.read(new WireReader(stored));
    int kept = parsed.blocks().stream().mapToInt(block -> block.table().size()).sum();
    // A long sentence makes several rows.
    assertThat(keys.contains(TEXT) ? Math.min(kept, 1) : kept).isEqualTo(rows);
    // Warnings and the description of the input are left out, as they are reported only once.
    outcome.add(
        HexFormat.of()
            .formatHex(new WireWriter().putAll(parsed.blocks()).putAll(parsed.keys()).toBytes()));
    outcome.add(parsed.counts().byName());
    return outcome;
  }

  private String checkReason(Rejection rejection) {
    rejected++;
    assertThat(rejection.getMessage()).hasSizeBetween(10, 500).doesNotContain("Exception");
    return rejection.reason();
  }
}
