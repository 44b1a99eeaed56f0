package io.batchmill.cli.audit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.batchmill.batch.Safetensors;
import io.batchmill.batch.Tensor;
import io.batchmill.cli.Call;
import io.batchmill.testing.TestBroker;
import io.batchmill.testing.TestJob;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.util.FileUtils;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("integration")
class AuditTest {
  private static AuditedJob job;

  @TempDir Path copy;

  @BeforeAll
  static void runJob(@TempDir Path folder) throws Exception {
    job = new AuditedJob(folder);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "plain",
        "open",
        "typed",
        "recent",
        "weighted",
        "text",
        "packed",
        "budget",
        "answers",
        "shifted-answers",
        "samples",
        "over",
        "numbers",
        "as-is",
        "text-topic"
      })
  void passesGoodOutputInFull(String feed) throws IOException {
    assertThat(passed(job.audit(feed)))
        .startsWith(feed + ": passed\n")
        .contains("to the end")
        .doesNotContain(": 0 in batches");
  }

  /** The first drops some pairs, and so hides their split; the other has copies of targets. */
  @ParameterizedTest
  @ValueSource(strings = {"temporal", "earlier"})
  void saysWhereItCannotKnowWhetherAnEdgeIsVisible(String feed) throws IOException {
    assertThat(passed(job.audit(feed)).lines().filter(line -> line.contains("not checked")))
        .singleElement()
        .asString()
        .contains("of the expanded nodes lack an edge");
  }

  @Test
  void warnsOfTargetsThatSawALaterEdge() throws IOException {
    assertThat(passed(job.audit("unsorted")))
        .startsWith("unsorted: no fault, but a WARNING\n  warning: 1 (25.0%) of the targets saw")
        .contains("out-of-order", "late: reject", "late 2")
        .doesNotContain("passed");
  }

  @ParameterizedTest
  @CsvSource({
    "named, pair of nodes",
    "named-sum, pair of nodes",
    "named-text, sentence",
    "named-samples, id or group"
  })
  void passesRowsInTheSplitsThatTheyNameAndWarnsOfOverlaps(String feed, String shared)
      throws IOException {
    assertThat(passed(job.audit(feed)))
        .startsWith(feed + ": no fault, but a WARNING")
        .contains("first with the same " + shared, "in the split that it names");
    assertThat(job.folder.resolve(feed + "/rejected.jsonl")).content().contains("'split' is 'dev'");
  }

  @Test
  void findsRowsAndNeighboursThatNameAnotherSplit() throws IOException {
    fails(auditWithEarlyRowsHeldOut("named-samples", "samples.jsonl"), "that name this split");
    // These adds are no targets, so only the neighbours show their split.
    fails(auditWithEarlyRowsHeldOut("named-sum", "edges.jsonl"), "which is held out");
  }

  /** Audits against an input whose records before the time 100 all name val. */
  private Call auditWithEarlyRowsHeldOut(String feed, String input) throws IOException {
    String changed =
        Files.readString(job.folder.resolve(input))
            .replaceAll("(\"time\": \\d\\d?, \"split\": )\"train\"", "$1\"val\"");
    return job.audit(feed, "input.file=" + Files.writeString(copy.resolve(input), changed));
  }

  @Test
  void findsAChangedLabelThatNeedsNoDictionary() throws IOException {
    copyOf("as-is");
    change(0, batch -> set(batch, "y", 2, 4));
    fails(auditCopy("as-is"), "sample 2 is not among");
    copyOf("numbers");
    change(0, batch -> batch.tensors().put("y", Tensor.of(new float[16], 16)));
    fails(auditCopy("numbers"), "step 0: sample", "is not among");
  }

  @Test
  void inspectShowsLabelsThatNeedNoDictionary() {
    assertThat(passed(Call.of("inspect", job.folder.resolve("numbers"))))
        .contains("16 samples: from ", "labels: from 0.0 to 3.0, mean 1.");
    assertThat(passed(Call.of("inspect", job.folder.resolve("as-is"))))
        .contains("classes: 1 ", ", 3 ");
  }

  @Test
  void saysThatItCannotRedoUndersampling() throws IOException {
    assertThat(passed(job.audit("under")))
        .contains("summary.json: its counts agree", "not checked: that balance");
  }

  @Test
  void passesSamplesThatWereRejectedWhenTheirWindowClosed() throws IOException {
    assertThat(job.folder.resolve("samples/rejected.jsonl"))
        .content()
        .contains("input 0, row", "would leak in either", "has 1 values");
    passed(job.audit("samples"));
  }

  @Test
  void passesTopicsAndSaysWhatCameAfterTheJob() throws Exception {
    assertThat(passed(job.audit("closed")))
        .startsWith("closed: no fault")
        .doesNotContain("in no batch");
    assertThat(passed(job.audit("closed-samples"))).contains("summary.json: its counts agree");
    fails(job.audit("closed", "visibility=before-window"), "step 0: it shows the edge");

    AuditedJob.send(
        job.closedTopic,
        List.of("{\"src\": 1, \"dst\": 99, \"relation\": \"a\", \"time\": 450}", "{bad"));
    assertThat(passed(job.audit("closed")))
        .contains("1 of the targets, in no batch", "1 of the bad records");
    assertThat(passed(job.audit("closed-samples"))).contains("not checked: the record counts");
    assertThat(passed(job.audit("closed", "input.start=latest")))
        .contains("not checked: the batches against the input");
  }

  @Test
  void passesARunningJobWhoseRecordsIdlenessHasMoved() throws IOException {
    assertThat(passed(job.whileRunning)).contains("has not ended", "which idleness may have moved");
    fails(job.audit("live", "retention=0ms"), "which has expired");
    fails(job.audit("live", "train-from=0"), "the target at " + job.liveTopic, "is in no batch");
  }

  @Test
  void passesRowsThatWereRejectedBecauseIdlenessMadeThemLate() throws IOException {
    assertThat(passed(job.audit("strict")))
        .contains("rejected 2, late 0", "that idleness had made 2 of the rejected records late");
    fails(job.audit("strict", "late=keep"), "from '2' to '9', which was deleted");
  }

  @ParameterizedTest
  @ValueSource(strings = {"plain", "temporal", "text", "packed", "samples"})
  void passesAStoppedJob(String feed) throws IOException {
    copyOf(feed);
    Files.delete(copy.resolve("summary.json"));
    for (int i = 0; i < 3; i++) {
      Files.delete(lastBatch());
    }
    assertThat(passed(auditCopy(feed)))
        .contains("has not ended", "whether the newest window is whole");
  }

  /** The output of laxer settings is what a job that ignored the stricter ones would write. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "open | exclude=pair | joins the ends of one of its targets",
        "open | exclude=id | is one of its targets",
        "open | visibility=before-window | is later than visibility allows",
        "open | retention=50ms | has expired",
        "open | duplicates=last | was deleted or replaced",
        "open | train-from=50 | is not among the input's targets",
        "open | epochs=2 | epoch 1 had 0 of the",
        "open | strategy=weighted | has the weight 0",
        "open | fanouts=[2] | at a fanout of 2",
        "plain | negatives=1 | step 0: ",
        "temporal | epochs=1 | this split has no epoch 1",
        "budget | remainder=emit | is in no batch",
        "samples | clip=20 | more samples than clip allows",
        "over | balance=off | is repeated",
        "over | split-memory=forever | leaks between splits"
      })
  void findsWhatTheSettingsForbid(String feed, String override, String fault) throws IOException {
    fails(job.audit(feed, override), fault);
  }

  /** The output of stricter settings is what a job that hid too much would write. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "plain | fanouts=[3, 3] | has 2 edges at a fanout of 3, and lacks the visible edge",
        "plain | exclude=none | lacks the visible edge",
        "plain | strategy=recent | lacks the more recent edge",
        "plain | negatives=3 | has 2 of 3 negatives, though",
        "earlier | visibility=window | lacks the visible edge",
        "recent | fanouts.b=[2, 2] | has 1 edge at a fanout of 2",
        "recent | exclude=none | and lacks the",
        "weighted | strategy=uniform | lacks the visible edge"
      })
  void findsWhatTheSettingsAskForAndIsMissing(String feed, String override, String fault)
      throws IOException {
    fails(job.audit(feed, override), fault);
  }

  @ParameterizedTest
  @ValueSource(strings = {"plain", "open", "temporal", "typed", "earlier", "recent", "weighted"})
  void findsAMissingNeighbour(String feed) throws IOException {
    copyOf(feed);
    change(9, BatchDamage::removeLastEdge);
    fails(auditCopy(feed), "split train, step 9: node ", "lacks the visible edge");
  }

  @Test
  void findsANegativeFromTheFuture() throws IOException {
    copyOf("recent");
    // Node 99 comes in the first window's last millisecond.
    Path input = Files.copy(job.folder.resolve("edges.jsonl"), copy.resolve("edges.jsonl"));
    Files.writeString(
        input,
        "{\"src\": 99, \"dst\": 99, \"relation\": \"a\", \"time\": 99}\n",
        StandardOpenOption.APPEND);
    change(
        0,
        batch -> {
          long[] ends = batch.tensor("edge_label_index").longs();
          set(batch, "n_id", (int) ends[ends.length - 1], 99);
          while (batch.tensor("edge_index").size() > 0) {
            BatchDamage.removeLastEdge(batch);
          }
        });
    fails(
        job.audit("recent", "output.dir=" + copy, "input.file=" + input),
        "step 0: the negative",
        "to '99' ends at a node that first appears after the pair's time");
  }

  @Test
  void findsADeletedEdge() throws IOException {
    Safetensors batch = read(job.folder.resolve("open/train/000000020.safetensors"));
    long[] nodes = batch.tensor("n_id").longs();
    long[] index = batch.tensor("edge_index").longs();
    List<String> lines = new ArrayList<>(Files.readAllLines(job.folder.resolve("edges.jsonl")));
    for (String relation : List.of("a", "b")) {
      lines.add(
          "{\"op\": \"delete\", \"src\": %d, \"dst\": %d, \"relation\": \"%s\", \"time\": %d}"
              .formatted(
                  nodes[(int) index[0]],
                  nodes[(int) index[index.length / 2]],
                  relation,
                  Long.parseLong(batch.metadata("window_end")) - 1));
    }
    fails(
        job.audit("open", "input.file=" + Files.write(copy.resolve("edges.jsonl"), lines)),
        "was deleted or replaced");
  }

  @Test
  void findsAHeldOutEdge() throws IOException {
    copyOf("plain");
    Safetensors val = read(copy.resolve("val/000000000.safetensors"));
    long[] ends = val.tensor("edge_label_index").longs();
    long relation =
        TestJob.jsonLines(copy.resolve("dictionary.jsonl")).stream()
            .filter(entry -> entry.get("key").asText().equals(val.metadata("relation")))
            .findFirst()
            .orElseThrow()
            .get("id")
            .asLong();
    change(
        1,
        batch -> {
          long[] nodes =
              LongStream.concat(
                      LongStream.of(batch.tensor("n_id").longs()),
                      LongStream.of(ends[0], ends[ends.length / 2])
                          .map(end -> val.tensor("n_id").integer((int) end)))
                  .toArray();
          batch.tensors().put("n_id", Tensor.of(nodes, nodes.length));
          set(batch, "edge_index", 0, nodes.length - 2);
          set(batch, "edge_index", batch.tensor("edge_index").size() / 2, nodes.length - 1);
          set(batch, "edge_type", 0, relation);
        });
    fails(auditCopy("plain"), "split train, step 1: it shows the edge", "is held out");
  }

  @Test
  void findsAnEdgeFromAfterItsPair() throws IOException {
    copyOf("temporal");
    change(
        0,
        batch -> {
          long[] times = batch.tensor("edge_label_time").longs();
          int earliest =
              IntStream.range(0, times.length)
                  .boxed()
                  .min(Comparator.comparingLong(pair -> times[pair]))
                  .orElseThrow();
          IntStream.range(0, batch.tensor("batch").size())
              .forEach(node -> set(batch, "batch", node, earliest));
        });
    fails(auditCopy("temporal"), "split train, step 0: ", "is later than visibility allows");
  }

  @Test
  void findsAFalseNegative() throws IOException {
    copyOf("plain");
    change(
        2,
        batch -> {
          long[] ends = batch.tensor("edge_label_index").longs();
          float[] labels = batch.tensor("edge_label").floats();
          int targets = (int) IntStream.range(0, labels.length).filter(i -> labels[i] == 1).count();
          for (int target = 0; target < targets; target++) {
            set(
                batch,
                "edge_label_index",
                labels.length + targets + 2 * target,
                ends[labels.length + target]);
          }
        });
    fails(auditCopy("plain"), "split train, step 2: the negative", "is a real edge");
  }

  @ParameterizedTest
  @ValueSource(strings = {"plain", "text", "samples"})
  void findsRepeatedMissingAndDamagedBatches(String feed) throws IOException {
    copyOf(feed);
    Files.copy(batch(0), batch(1), StandardCopyOption.REPLACE_EXISTING);
    fails(auditCopy(feed), "step 1: its metadata gives the step as '0'");
    change(1, batch -> batch.metadata().put("step", "1"));
    fails(auditCopy(feed), "split train, step 1: ", "is repeated");
    Files.write(batch(1), new byte[] {1, 2, 3});
    fails(auditCopy(feed), "step 1: it is malformed");
    Files.delete(batch(1));
    fails(auditCopy(feed), "split train, step 1: ", "missing");
    Files.delete(copy.resolve("summary.json"));
    fails(auditCopy(feed), "split train, step 1: ", "is missing");

    copyOf(feed);
    Files.delete(lastBatch());
    fails(auditCopy(feed), feed.equals("text") ? "epoch 1 had" : "is in no batch");
  }

  @Test
  void findsAlteredSentencesAndSamples() throws IOException {
    copyOf("text");
    change(3, batch -> set(batch, "input_ids", 0, 1));
    fails(auditCopy("text"), "step 3: sentence 0 is not among");
    copyOf("samples");
    change(3, batch -> set(batch, "y", 0, 1 - batch.tensor("y").integer(0)));
    fails(auditCopy("samples"), "step 3: sample 0 is not among");
  }

  @Test
  void findsWrongLabels() throws IOException {
    copyOf("answers");
    change(1, batch -> batch.tensors().put("labels", batch.tensor("input_ids")));
    fails(auditCopy("answers"), "step 1: sentence 0 has other labels than its record");
    fails(job.audit("answers", "train-on=all"), "has other labels than its record");
    copyOf("text");
    change(3, batch -> set(batch, "labels", 0, -100));
    fails(auditCopy("text"), "step 3: sentence 0 has other labels");
  }

  @Test
  void allowsAMixToThinAndRepeatAndSaysSo() throws IOException {
    assertThat(passed(job.audit("mixed")))
        .contains("repeated in training only", "that mix or remainder had to leave out");
    assertThat(job.folder.resolve("mixed/summary.json"))
        .content()
        .contains("\"rare\"", "\"passes\"");
  }

  @Test
  void inspectShowsWhichTokensAreTrainedOn() {
    for (String feed : List.of("answers", "shifted-answers", "table-answers")) {
      assertThat(Call.of("inspect", job.folder.resolve(feed)).out())
          .contains("of the tokens are trained on")
          .containsPattern("q \\[\\[ (w\\d+ )+eos ]]");
    }
  }

  @Test
  void findsHeldOutSamplesInTraining() throws IOException {
    copyOf("samples");
    Files.copy(
        copy.resolve("val/000000000.safetensors"), batch(0), StandardCopyOption.REPLACE_EXISTING);
    change(0, batch -> batch.metadata().put("split", "train"));
    Call call = auditCopy("samples");
    fails(call, "sample ");
    assertThat(call.out()).containsAnyOf("leaks between splits", "is repeated");
  }

  @Test
  void findsAnIncompleteDictionary() throws IOException {
    copyOf("typed");
    change(2, batch -> batch.metadata().put("dictionary_sizes", "{\"relation\": 3}"));
    fails(auditCopy("typed"), "step 2: it uses node:user");
    copyOf("text");
    edit("dictionary.jsonl", text -> text.substring(text.indexOf('\n') + 1));
    fails(auditCopy("text"), "step 0: it needs 12 dictionary entries of token, and there are 11");
    edit("dictionary.jsonl", text -> text + "{\"space\":\"token\",\"key\":\"other\",\"id\":3}\n");
    fails(auditCopy("text"), "dictionary: token 3 has two keys");
  }

  @Test
  void findsWrongCountsAndRejections() throws IOException {
    copyOf("recent");
    edit("summary.json", text -> text.replace("missing_negatives\" : ", "missing_negatives\" : 1"));
    fails(auditCopy("recent"), "summary.json: missing_negatives is 1");
    copyOf("plain");
    edit("summary.json", text -> text.replaceFirst("\"skipped\" : 8", "\"skipped\" : 9"));
    fails(auditCopy("plain"), "summary.json: skipped is 9, and should be 8");
    edit("rejected.jsonl", text -> text.substring(text.indexOf('\n') + 1));
    fails(auditCopy("plain"), "rejected output: it lacks the bad record at edges.jsonl:18");
    edit("rejected.jsonl", text -> text + "{\"position\":\"edges.jsonl:1\"}\n");
    fails(auditCopy("plain"), "'edges.jsonl:1' is there twice, or is no bad record");
    fails(job.audit("plain", "output.dir=nowhere"), "has the job run?");
  }

  @Test
  void findsAGapInATopicAndWaitsForAnOpenDictionary() throws Exception {
    String topic = TestBroker.newTopic("audit-copy", 1);
    List<byte[]> batches = TestJob.batches(job.textOutput);
    TestJob.send(IntStream.of(0, 1).mapToObj(step -> record(topic, step, batches)).toList());
    Map<String, Object> settings = new HashMap<>(TestBroker.kafka());
    settings.put(ProducerConfig.TRANSACTIONAL_ID_CONFIG, topic);
    try (var producer =
        new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
      producer.initTransactions();
      producer.beginTransaction();
      for (String suffix : List.of("-dictionary", "-rejected")) {
        for (JsonNode sideRecord : TestJob.jsonRecords(job.textOutput + suffix)) {
          producer.send(new ProducerRecord<>(topic + suffix, sideRecord.toString())).get();
        }
      }
      assertThat(passed(job.audit("text-topic", "output.topic=" + topic)))
          .contains("steps: 0", "an open transaction");
      producer.commitTransaction();
    }
    assertThat(passed(job.audit("text-topic", "output.topic=" + topic))).contains("steps: 2");

    TestJob.send(List.of(record(topic, 3, batches)));
    fails(job.audit("text-topic", "output.topic=" + topic), "split train, step 2: ", "missing");
  }

  private static ProducerRecord<byte[], byte[]> record(
      String topic, int step, List<byte[]> batches) {
    return new ProducerRecord<>(topic, Integer.toString(step).getBytes(UTF_8), batches.get(step));
  }

  private static String passed(Call call) {
    assertThat(call.status()).as("%s", call).isZero();
    return call.out();
  }

  private static void fails(Call call, String... fault) {
    assertThat(call.out()).as("%s", call).contains(": FAILED, ").contains(fault);
    assertThat(call.status()).isEqualTo(1);
  }

  private void copyOf(String feed) throws IOException {
    FileUtils.deleteDirectory(copy.toFile());
    Path original = job.folder.resolve(feed);
    try (Stream<Path> files = Files.walk(original)) {
      for (Path file : files.toList()) {
        Files.copy(file, copy.resolve(original.relativize(file)));
      }
    }
  }

  private Call auditCopy(String feed) throws IOException {
    return job.audit(feed, "output.dir=" + copy);
  }

  private Path batch(int step) {
    return copy.resolve("train/%09d.safetensors".formatted(step));
  }

  private Path lastBatch() throws IOException {
    try (Stream<Path> files = Files.list(copy.resolve("train"))) {
      return files.max(Comparator.naturalOrder()).orElseThrow();
    }
  }

  private static Safetensors read(Path file) throws IOException {
    return Safetensors.parse(Files.readAllBytes(file));
  }

  private void change(int step, Consumer<Safetensors> damage) throws IOException {
    Safetensors batch = read(batch(step));
    damage.accept(batch);
    Files.write(batch(step), batch.toBytes());
  }

  private static void set(Safetensors batch, String tensor, int index, long value) {
    long[] values = batch.tensor(tensor).longs();
    values[index] = value;
    batch.tensors().put(tensor, Tensor.of(values, batch.tensor(tensor).shape()));
  }

  private void edit(String file, UnaryOperator<String> damage) throws IOException {
    Files.writeString(copy.resolve(file), damage.apply(Files.readString(copy.resolve(file))));
  }
}
