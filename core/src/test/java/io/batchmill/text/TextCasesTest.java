package io.batchmill.text;

import static io.batchmill.text.Texts.feed;
import static io.batchmill.text.Texts.ids;
import static io.batchmill.text.Texts.record;
import static io.batchmill.text.Texts.rows;
import static io.batchmill.text.Texts.run;
import static io.batchmill.text.Texts.sentences;
import static org.assertj.core.api.Assertions.assertThat;

import io.batchmill.batch.Note;
import io.batchmill.batch.Safetensors;
import io.batchmill.batch.Tensor;
import io.batchmill.counts.Counts;
import io.batchmill.testing.InMemoryFeed;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Checks text feeds on small inputs with known answers. */
class TextCasesTest {
  private static final String[] STORY = {"the cat sat", "a cat", "the dog sat on a mat"};

  private static InMemoryFeed likeMxnet(int padId) {
    Map<String, Object> keys =
        Texts.keys("pad-id", padId, "unknown-id", -2, "labels", "shifted", "ignore-label", -1);
    keys.putAll(Map.of("overlong", "reject", "remainder", "drop", "buckets", List.of(4, 6, 9)));
    keys.putAll(Map.of("batch-size", 1, "shuffle", false));
    return feed(keys);
  }

  @Test
  void numbersAndPadsAsMxnetDoes() {
    List<Safetensors> batches = run(likeMxnet(-1), STORY);
    assertThat(sentences(batches)).containsExactly(ids(0, 1, 2), ids(3, 1), ids(0, 4, 2, 5, 3, 6));
    assertThat(rows(batches.get(0), "input_ids")[0]).containsExactly(0, 1, 2, -1);
    assertThat(rows(batches.get(0), "labels")[0]).containsExactly(1, 2, -1, -1);
    assertThat(sentences(run(likeMxnet(1), STORY)))
        .containsExactly(ids(0, 2, 3), ids(4, 2), ids(0, 5, 3, 6, 4, 7));
  }

  @Test
  void usesOnlyTheNarrowestBucketThatFits() {
    String[] lines = IntStream.rangeClosed(11, 14).mapToObj("a "::repeat).toArray(String[]::new);
    List<Safetensors> batches = run(feed("buckets", List.of(30, 40)), lines);
    assertThat(batches).hasSize(1);
    assertThat(batches.get(0).tensor("input_ids").shape()).containsExactly(4, 30);
    assertThat(batches.get(0).metadata("bucket")).isEqualTo("30");
  }

  @Test
  void putsTimeFirst() {
    Safetensors batch = run(feed("layout", "TN", "shuffle", false), "a b c", "d").get(0);
    assertThat(batch.tensor("input_ids").shape()).containsExactly(3, 2);
    assertThat(batch.tensor("input_ids").longs()).containsExactly(2, 5, 3, 0, 4, 0);
  }

  @Test
  void emitsAShortLastBatch() {
    assertThat(run(feed("batch-size", 4), "a", "b", "c", "d", "e"))
        .extracting(batch -> batch.tensor("input_ids").shape()[0])
        .containsExactlyInAnyOrder(4, 1);
  }

  @Test
  void tellsPaddingByPositionAndKeepsLargeIdsExact() {
    for (long large : new long[] {(1 << 24) + 1, (1L << 53) + (1L << 31) + 1, Long.MAX_VALUE}) {
      InMemoryFeed feed = feed("buckets", List.of(4));
      feed.add(0, record(Map.of("input_ids", ids(0, large, 0))));
      Safetensors batch = feed.finish().get(0);
      assertThat(rows(batch, "input_ids")[0]).containsExactly(0, large, 0, 0);
      assertThat(rows(batch, "attention_mask")[0]).containsExactly(1, 1, 1, 0);
      assertThat(rows(batch, "labels")[0]).containsExactly(0, large, 0, -100);
      assertThat(batch.metadata("dictionary_sizes")).isEqualTo("{\"token\":0}");
    }
  }

  @Test
  void takesTokensAsTheyAreAndAccountsForEveryRecord() {
    InMemoryFeed feed = feed("shuffle", false, "first-id", 10);
    feed.add(0, record(Map.of("tokens", List.of("New York", "café"))));
    feed.add(0, record(Map.of("tokens", List.of())));
    feed.add(0, record(Map.of("tokens", List.of("lost", "x".repeat(70_000)))));
    feed.add(0, record(Map.of("input_ids", List.of("1", "2.5"))));
    feed.add(0, record(Map.of("body", "a")));
    assertThat(sentences(run(feed, "café\u00a0New\u3000York", " \t")))
        .containsExactly(ids(10, 11), ids(11, 12, 13));
    assertThat(feed.counts.get(Counts.SKIPPED)).isEqualTo(2);
    assertThat(feed.notes(Note.Kind.REJECTED))
        .satisfiesExactly(
            note -> assertThat(note).contains("70000 bytes"),
            note -> assertThat(note).contains("input_ids", "2.5"),
            note -> assertThat(note).contains("no 'text' field"));
  }

  @Test
  void prefersIdsUnlessTheJobNamesAField() {
    InMemoryFeed plain = feed();
    InMemoryFeed named = feed("input", Map.of("fields", Map.of("text", "text")));
    List.of(plain, named).forEach(f -> f.add(0, record(Map.of("text", "a", "input_ids", ids(7)))));
    assertThat(sentences(plain.finish())).containsExactly(ids(7));
    assertThat(sentences(named.finish())).containsExactly(ids(2));
  }

  @Test
  void packsByBestFitWithNoLabelAcrossSentences() {
    String[] lines = {"a b", "c d e f", "g h i", "j"};
    Safetensors batch = run(feed("pack", 6, "shuffle", false), lines).get(0);
    assertThat(rows(batch, "input_ids"))
        .isDeepEqualTo(new long[][] {{2, 3, 4, 5, 6, 7}, {8, 9, 10, 11, 0, 0}});
    assertThat(rows(batch, "position_ids"))
        .isDeepEqualTo(new long[][] {{0, 1, 0, 1, 2, 3}, {0, 1, 2, 0, 0, 0}});
    assertThat(rows(batch, "labels"))
        .isDeepEqualTo(new long[][] {{-100, 3, -100, 5, 6, 7}, {-100, 9, 10, -100, -100, -100}});
    assertThat(batch.tensor("cu_seqlens").longs()).containsExactly(0, 2, 6, 9, 10);
    assertThat(batch.tensor("cu_seqlens").type()).isEqualTo(Tensor.Type.I32);
    assertThat(batch.metadata("max_seqlen")).isEqualTo("4");
  }

  @Test
  void fillsATokenBudgetWithPaddingCounted() {
    String[] lines = {"a", "a b c d", "a", "a b", "a", "a b c", "a b c d e f"};
    assertThat(run(feed("max-tokens", 8, "shuffle", false), lines))
        .extracting(batch -> batch.tensor("input_ids").shape())
        .containsExactly(new int[] {4, 2}, new int[] {2, 4}, new int[] {1, 6});
  }
}
