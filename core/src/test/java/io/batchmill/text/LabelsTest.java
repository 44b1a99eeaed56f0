package io.batchmill.text;

import static io.batchmill.text.Texts.feed;
import static io.batchmill.text.Texts.ids;
import static io.batchmill.text.Texts.record;
import static io.batchmill.text.Texts.run;
import static io.batchmill.text.Texts.sentences;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.batchmill.batch.Note;
import io.batchmill.batch.Safetensors;
import io.batchmill.counts.Counts;
import io.batchmill.ingest.ParsedRecordsBuilder;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import io.batchmill.input.Warning;
import io.batchmill.testing.InMemoryFeed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** End tokens, completions and the labels that records give. */
class LabelsTest {
  private static final long NO = -100;

  @TempDir Path folder;

  private static List<List<Long>> labels(List<Safetensors> batches) {
    return batches.stream().flatMap(batch -> sentences(batch, "labels").stream()).toList();
  }

  private static Fields completion(String prompt, String completion) {
    return record(Map.of("prompt", prompt, "completion", completion));
  }

  @Test
  void aModelsFolderGivesTheEndTokenAndThePadId() throws IOException {
    TinyModel.write(
        folder, "{\"eos_token\": {\"content\": \"<end>\"}, \"pad_token\": \"<start>\"}");
    List<Safetensors> batches = run(feed("tokenizer", folder, "shuffle", false), "a c", "c<end>");
    assertThat(TinyModel.show(batches)).containsExactly("a[ c<end>]", "c[<end>]");
    assertThat(Texts.rows(batches.get(0), "input_ids")[1]).endsWith(TinyModel.id("<start>"));

    Path bare = folder.resolve("tokenizer.json");
    assertThat(TinyModel.show(run(feed("tokenizer", bare), "a c"))).containsExactly("a[ c]");
    assertThat(TinyModel.show(run(feed("tokenizer", folder, "end-token", "none"), "a c")))
        .containsExactly("a[ c]");
    assertThatThrownBy(() -> feed("tokenizer", bare, "end-token", "</s>"))
        .hasMessageStartingWith("end-token: '</s>' is not one of");
  }

  @Test
  void anOldModelNamesItsEndTokenInItsConfigAndPadsWithIt() throws IOException {
    TinyModel.write(folder, "{}");
    Files.writeString(
        folder.resolve("config.json"),
        "{\"eos_token_id\": [%d], \"pad_token_id\": -1}".formatted(TinyModel.id("<end>")));
    Safetensors batch = run(feed("tokenizer", folder, "shuffle", false), "a", "a c").get(0);
    long end = TinyModel.id("<end>");
    assertThat(Texts.rows(batch, "input_ids")[0]).containsExactly(TinyModel.id("a"), end, end, end);
    assertThat(Texts.rows(batch, "labels")[0]).containsExactly(TinyModel.id("a"), end, NO, NO);

    Files.writeString(folder.resolve("config.json"), "");
    assertThatThrownBy(() -> feed("tokenizer", folder)).hasMessageEndingWith("is empty");
    Files.writeString(folder.resolve("config.json"), "{");
    assertThatThrownBy(() -> feed("tokenizer", folder))
        .hasMessageContaining("config.json is not JSON");
  }

  @Test
  void aCompletionIsTrainedOnFromTheTokenThatSpansItsBorder() throws IOException {
    TinyModel.write(folder, "{\"eos_token\": \"<end>\"}");
    InMemoryFeed feed = feed("tokenizer", folder, "shuffle", false);
    feed.add(0, completion("c🌾🌾 a", "b c"));
    feed.add(0, completion("c🌾🌾 ", "c<end>"));
    feed.add(0, completion("cc", ""));
    feed.add(0, record(Map.of("prompt", "cc")));
    assertThat(TinyModel.show(feed.finish()))
        .containsExactly("c🌾🌾 [ab c<end>]", "c🌾🌾 [c<end>]", "cc[<end>]");
    assertThat(feed.notes(Note.Kind.REJECTED)).singleElement().asString().contains("'completion'");

    InMemoryFeed all = feed("tokenizer", folder, "train-on", "all");
    all.add(0, completion("cc ", "c"));
    assertThat(TinyModel.show(all.finish())).containsExactly("c[c c<end>]");
  }

  @Test
  void wordsGetAnEndWordThatMovesNoSentenceToAnotherSplit() {
    InMemoryFeed feed = feed("end-token", "</s>", "shuffle", false);
    feed.add(0, completion("who ?", "me"));
    List<Safetensors> batches = run(feed, "me </s>");
    assertThat(sentences(batches)).containsExactly(ids(2, 3, 4, 5), ids(4, 5));
    assertThat(labels(batches)).containsExactly(ids(NO, NO, 4, 5), ids(4, 5));

    String[] lines =
        IntStream.range(0, 50).mapToObj(i -> "w ".repeat(i + 1)).toArray(String[]::new);
    Map<String, Double> splits = Map.of("train", 0.5, "val", 0.5);
    assertThat(lengthsInVal(run(feed("splits", splits, "end-token", "</s>"), lines), -1))
        .isNotEmpty()
        .isEqualTo(lengthsInVal(run(feed("splits", splits), lines), 0));
  }

  private static List<Integer> lengthsInVal(List<Safetensors> batches, int plus) {
    return sentences(batches.stream().filter(b -> b.metadata("split").equals("val")).toList())
        .stream()
        .map(sentence -> sentence.size() + plus)
        .sorted()
        .toList();
  }

  @Test
  void aRecordsOwnLabelsAndMasksAreHonoured() {
    InMemoryFeed feed = feed("shuffle", false, "end-token", "</s>");
    feed.add(
        0,
        record(
            Map.of(
                "input_ids",
                ids(0, 5, 6, 7, 0),
                "labels",
                ids(0, NO, 6, 0, 0),
                "attention_mask",
                ids(0, 1, 1, 1, 0))));
    feed.add(
        0,
        record(Map.of("input_ids", ids(5, 6, 7), "completion_mask", List.of(false, false, true))));
    feed.add(0, record(Map.of("input_ids", ids(5, 6), "labels", ids(NO, NO))));
    feed.add(0, record(Map.of("input_ids", ids(8, 9), "labels", ids(1))));
    List<Safetensors> batches = feed.finish();
    assertThat(sentences(batches)).containsExactly(ids(5, 6, 7), ids(5, 6, 7), ids(8, 9));
    assertThat(labels(batches)).containsExactly(ids(NO, 6, 0), ids(NO, NO, 7), ids(8, 9));
    assertThat(feed.counts.get(Counts.SKIPPED)).isEqualTo(1);
    assertThat(feed.counts.get(TextFeed.UNLABELLED)).isEqualTo(1);
  }

  @Test
  void warnsOfLabelsThatAreNoListOfTheIdsLength() throws Rejection {
    TextFeed feed = InMemoryFeed.read(Map.of(), TextOptions::read);
    ParsedRecordsBuilder builder = new ParsedRecordsBuilder(feed);
    builder.accept(
        record(
            Map.of(
                "input_ids",
                ids(8, 9),
                "labels",
                List.of("spam", "ham"),
                "attention_mask",
                ids(1))),
        0,
        0,
        1);
    assertThat(builder.take().counts().warnings())
        .extracting(Warning::cause)
        .containsExactly("unusable labels", "unusable attention_mask");
  }

  @Test
  void truncationCanKeepTheClosingToken() throws IOException {
    TinyModel.write(folder, "{\"eos_token\": \"<end>\"}");
    Map.of("truncate", "cc[cc]", "truncate-keep-closing", "cc[c<end>]")
        .forEach(
            (overlong, expected) -> {
              InMemoryFeed feed = feed("tokenizer", folder, "max-length", 4, "overlong", overlong);
              feed.add(0, completion("cc", "cccc"));
              assertThat(TinyModel.show(feed.finish())).containsExactly(expected);
            });
  }

  /** Every label must still stand on, or before, its own token, whatever the shape of a batch. */
  @ParameterizedTest
  @CsvSource({
    "NT, aligned, 0",
    "TN, shifted, 0",
    "NT, aligned, 7",
    "TN, shifted, 7",
    "flat, aligned, 0",
    "flat, shifted, 7"
  })
  void splittingAndPackingKeepLabelsAligned(String layout, String labels, int pack) {
    Map<String, Object> keys =
        Texts.keys("layout", layout, "labels", labels, "max-length", 5, "max-tokens", 21);
    if (pack > 0) {
      keys.put("pack", pack);
    }
    InMemoryFeed feed = feed(keys);
    Random random = new Random(1);
    Set<Long> trained = new HashSet<>();
    long pieces = 0;
    for (long record = 0; record < 200; record++) {
      List<Long> ids = LongStream.range(0, 1 + random.nextInt(14)).boxed().toList();
      long first = 100 * record;
      List<Integer> mask = ids.stream().map(i -> random.nextInt(3) / 2).toList();
      ids.stream()
          .filter(i -> i % 5 > 0 && mask.get(i.intValue()) == 1)
          .forEach(i -> trained.add(first + i));
      pieces += (ids.size() + 4) / 5;
      feed.add(
          0,
          record(
              Map.of(
                  "input_ids",
                  ids.stream().map(i -> first + i).toList(),
                  "completion_mask",
                  mask)));
      if (record == 100) {
        feed.restart();
      }
    }
    List<Safetensors> batches = feed.finish();
    List<List<Long>> sentences = sentences(batches);
    List<List<Long>> found = labels(batches);
    int shift = labels.equals("shifted") ? 1 : 0;
    for (int s = 0; s < sentences.size(); s++) {
      for (int i = 1; i < sentences.get(s).size(); i++) {
        long id = sentences.get(s).get(i);
        assertThat(found.get(s).get(i - shift)).isEqualTo(trained.remove(id) ? id : NO);
      }
    }
    assertThat(trained).isEmpty();
    assertThat(feed.counts.get(TextFeed.UNLABELLED))
        .isPositive()
        .isEqualTo(pieces - sentences.size());
    assertThat(batches).allMatch(batch -> batch.tensor("input_ids").size() <= 21);
  }

  @Test
  void aFlatBatchIsOneRowWithoutPadding() {
    List<Safetensors> batches =
        run(feed("layout", "flat", "max-tokens", 6, "shuffle", false), "a b c", "d e", "a b");
    Safetensors first = batches.get(0);
    assertThat(first.tensor("input_ids").shape()).containsExactly(1, 5);
    assertThat(first.tensor("labels").longs()).containsExactly(NO, 3, 4, NO, 6);
    assertThat(first.tensor("position_ids").longs()).containsExactly(0, 1, 2, 0, 1);
    assertThat(first.tensor("cu_seqlens").longs()).containsExactly(0, 3, 5);
    assertThat(first.metadata()).containsEntry("layout", "flat").containsEntry("max_seqlen", "3");
    assertThat(sentences(batches)).hasSize(3);
    assertThatThrownBy(() -> feed("layout", "flat"))
        .hasMessageStartingWith("max-tokens: is required");
  }
}
