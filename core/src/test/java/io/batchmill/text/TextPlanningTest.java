package io.batchmill.text;

import static io.batchmill.text.Texts.feed;
import static io.batchmill.text.Texts.ids;
import static io.batchmill.text.Texts.record;
import static io.batchmill.text.Texts.run;
import static io.batchmill.text.Texts.sentences;
import static io.batchmill.text.Texts.text;
import static org.assertj.core.api.Assertions.assertThat;

import io.batchmill.batch.Safetensors;
import io.batchmill.counts.Counts;
import io.batchmill.testing.InMemoryFeed;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Checks which batch each sentence goes to, under splits, epochs and remainders. */
class TextPlanningTest {
  @Test
  void keepsCopiesInOneSplitAcrossWindowsAndRestarts() {
    InMemoryFeed feed = feed("window", "1 s", "splits", Map.of("train", 0.8, "test", 0.2));
    IntStream.range(0, 1000).forEach(i -> feed.add(0, text("line " + i)));
    IntStream.range(0, 1000).forEach(i -> feed.add(0, record(Map.of("input_ids", ids(i)))));
    feed.restart();
    for (int i = 0; i < 1000; i++) {
      feed.add(1000, text(" line\t " + i));
      feed.add(2000, record(Map.of("tokens", List.of("line", i))));
      feed.add(2000, record(Map.of("input_ids", ids(i))));
    }
    Map<List<Long>, String> splitOf = new HashMap<>();
    for (Safetensors batch : feed.finish()) {
      String split = batch.metadata("split");
      sentences(batch, "input_ids")
          .forEach(ids -> assertThat(splitOf.computeIfAbsent(ids, s -> split)).isEqualTo(split));
    }
    assertThat(splitOf).hasSize(2000);
    assertThat(Collections.frequency(splitOf.values(), "test")).isBetween(340, 460);
  }

  @Test
  void reshufflesEachEpoch() {
    String[] lines = IntStream.range(0, 20).mapToObj(i -> "w" + i).toArray(String[]::new);
    List<Safetensors> batches = run(feed("epochs", 2, "batch-size", 10), lines);
    assertThat(batches).extracting(b -> b.metadata("epoch")).containsExactly("0", "0", "1", "1");
    assertThat(sentences(batches.subList(0, 2)))
        .containsExactlyInAnyOrderElementsOf(sentences(batches.subList(2, 4)))
        .isNotEqualTo(sentences(batches.subList(2, 4)));
  }

  @ParameterizedTest
  @CsvSource({"batch-size,100,max-length", "max-tokens,800,max-length", "batch-size,100,pack"})
  void carriesForTenWindowsThatHaveSentences(String sizeKey, int size, String widthKey) {
    InMemoryFeed feed = feed("window", "1 s", "remainder", "carry", sizeKey, size, widthKey, 8);
    for (int window = 0; window <= 10; window++) {
      assertThat(feed.batches).isEmpty();
      feed.add(window * 5000L, text("w" + window));
      feed.close(window * 5000L + 4999);
      feed.drain();
      feed.restart();
    }
    assertThat(feed.batches).hasSize(1);
    assertThat(sentences(feed.finish())).hasSize(11);
  }

  @Test
  void flushesWhatItCarriesWhenIdleAndAtTheEnd() {
    InMemoryFeed feed = feed("window", "1 s", "remainder", "carry", "batch-size", 2);
    feed.add(0, text("a"));
    feed.close(999);
    feed.drain();
    assertThat(feed.batches).isEmpty();
    feed.restart();
    feed.close(1000);
    feed.drain();
    assertThat(feed.batches).hasSize(1);
    feed.add(2000, text("b"));
    feed.add(3000, text("c"));
    feed.add(3000, text("d"));
    feed.close(3999);
    feed.drain();
    assertThat(feed.batches).hasSize(2);
    List<Safetensors> batches = feed.finish();
    assertThat(sentences(batches.subList(1, 2))).hasSize(2).contains(ids(3));
    assertThat(sentences(batches)).containsExactlyInAnyOrder(ids(2), ids(3), ids(4), ids(5));
  }

  @ParameterizedTest
  @CsvSource({"batch-size,16,max-length", "max-tokens,256,max-length", "batch-size,7,pack"})
  void dropsLongAndShortSentencesAlike(String sizeKey, int size, String widthKey) {
    int epochs = 200;
    InMemoryFeed feed = feed("remainder", "drop", "epochs", epochs, sizeKey, size, widthKey, 20);
    IntStream.range(0, 60).forEach(i -> feed.add(0, text("a ".repeat(1 + i % 20))));
    long kept = sentences(feed.finish()).stream().mapToLong(List::size).sum();
    long dropped = feed.counts.get(Counts.DROPPED);
    assertThat(dropped).isBetween(1L, 30L * epochs);
    // The mean length is 10.5.
    assertThat((630.0 * epochs - kept) / dropped).isBetween(9.0, 12.0);
  }

  @ParameterizedTest
  @CsvSource({"max-length,64", "pack,64", "pack,16"})
  void maxTokensSetsTheBatchSizeToThatOfTheWidestFullBatch(String widthKey, int width) {
    Map<String, Object> keys = Texts.keys("max-tokens", 128, widthKey, width);
    TextFeed settings = InMemoryFeed.read(keys, TextOptions::read);
    InMemoryFeed feed = feed(keys);
    run(feed, Collections.nCopies(64, "a ".repeat(width)).toArray(String[]::new));
    assertThat(feed.counts.get(Counts.BATCHED))
        .isEqualTo(feed.counts.get(Counts.BATCHES) * settings.settings().batchSize());
  }
}
