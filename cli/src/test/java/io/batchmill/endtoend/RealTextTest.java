package io.batchmill.endtoend;

import static org.assertj.core.api.Assertions.assertThat;

import io.batchmill.batch.Safetensors;
import io.batchmill.cli.inspect.DictionaryKeys;
import io.batchmill.cli.inspect.SplitTotals;
import io.batchmill.testing.TestJob;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Shakespeare and WikiText-2, as they are, through one job with several text feeds. */
@Tag("integration")
class RealTextTest {
  @TempDir static Path folder;
  private static Path plays;
  private static Path wiki;
  private static Map<String, Object> counts;

  private static String feed(String name, Object file, String keys) {
    return "  %s: {kind: text, input: {file: '%s'}, output: {dir: %s}, %s}\n"
        .formatted(name, file, name, keys);
  }

  @BeforeAll
  static void runTheJob() throws Exception {
    plays = TestJob.data("shakespeare.txt");
    wiki = TestJob.data("wikitext-2.txt");
    counts =
        TestJob.run(
            folder,
            "feeds:\n"
                + feed("plays", plays, "batch-size: 32, pad-id: -1, unknown-id: -2")
                + feed("wiki", wiki, "batch-size: 32")
                + feed("packed", wiki, "batch-size: 8, pack: 1024")
                + feed("budget", wiki, "max-tokens: 4096"),
            "flink.parallelism.default=2");
  }

  private static List<Safetensors> batches(String feed) {
    return TestJob.parsed(TestJob.batches(folder.resolve(feed).resolve("train")));
  }

  private static List<String> lines(Path file) throws IOException {
    return Files.readAllLines(file).stream()
        .filter(line -> !line.isBlank())
        .map(line -> line.strip().replaceAll(" +", " "))
        .sorted()
        .toList();
  }

  /** The sentences of a feed, spelt with its dictionary. */
  private static List<String> decoded(String feed) {
    DictionaryKeys names = DictionaryKeys.ofFolder(folder.resolve(feed));
    List<StringJoiner> sentences = new ArrayList<>();
    for (Safetensors batch : batches(feed)) {
      long[] ids = batch.tensor("input_ids").longs();
      long[] mask = batch.tensor("attention_mask").longs();
      int width = batch.tensor("input_ids").shape()[1];
      boolean packed = batch.tensors().containsKey("position_ids");
      for (int at = 0; at < ids.length; at++) {
        if (mask[at] == 1) {
          if ((packed ? batch.tensor("position_ids").integer(at) : at % width) == 0) {
            sentences.add(new StringJoiner(" "));
          }
          sentences.get(sentences.size() - 1).add(names.name("token", ids[at]));
        }
      }
    }
    return sentences.stream().map(StringJoiner::toString).sorted().toList();
  }

  private static double padding(String feed) {
    return 1
        - batches(feed).stream()
            .flatMapToLong(batch -> Arrays.stream(batch.tensor("attention_mask").longs()))
            .average()
            .orElseThrow();
  }

  @Test
  void numbersShakespeareAsMxnetDoes() throws IOException {
    assertThat(counts).containsEntry("plays/accepted", 32_777L);
    assertThat(counts).containsEntry("plays/tokens", 202_651L);
    assertThat(TestJob.jsonLines(folder.resolve("plays/dictionary.jsonl"))).hasSize(25_670);
    assertThat(
            batches("plays").stream()
                .flatMapToLong(batch -> Arrays.stream(batch.tensor("input_ids").longs()))
                .filter(id -> id != -1)
                .sum())
        .isEqualTo(805_945_253);
  }

  @Test
  void losesNoSentenceAndPadsLittle() throws IOException {
    assertThat(decoded("plays")).isEqualTo(lines(plays));
    for (String feed : List.of("wiki", "packed", "budget")) {
      assertThat(decoded(feed)).as(feed).isEqualTo(lines(wiki));
    }
    assertThat(padding("plays")).isLessThan(0.05);
    assertThat(padding("wiki")).isLessThan(0.05);
    assertThat(padding("budget")).isLessThan(0.05);
    assertThat(padding("packed")).isLessThan(0.02);
  }

  @Test
  void inspectCountsPackedSentences() {
    SplitTotals totals = new SplitTotals();
    TestJob.batches(folder.resolve("packed/train")).forEach(totals::add);
    assertThat(totals.describe(DictionaryKeys.none())).contains("2,461 sentences");
  }

  @Test
  void oneJobsDictionaryStartsAnothers() throws Exception {
    Files.writeString(
        folder.resolve("records.jsonl"),
        """
        {"text": "First zebra"}
        {"tokens": ["Citizen:", "First"]}
        {"input_ids": [9007199254740993, 0]}
        {"text": ""}
        """);
    String saved = "unknown-id: -2, pad-id: -1, vocabulary: {file: plays/dictionary.jsonl";
    Map<String, Object> second =
        TestJob.run(
            folder,
            "feeds:\n"
                + feed("grown", wiki, "batch-size: 32, " + saved + "}")
                + feed("frozen", "records.jsonl", "shuffle: false, " + saved + ", frozen: true}"));
    assertThat(Files.readString(folder.resolve("grown/dictionary.jsonl")))
        .startsWith(Files.readString(folder.resolve("plays/dictionary.jsonl")));
    assertThat(decoded("grown")).isEqualTo(lines(wiki));
    assertThat(batches("frozen").get(0).tensor("input_ids").longs())
        .containsExactly(0, -2, 1, 0, 9007199254740993L, 0);
    assertThat(second).containsEntry("frozen/unknown_tokens", 1L);
    assertThat(second).containsEntry("frozen/skipped", 1L);
  }
}
