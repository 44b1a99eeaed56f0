package io.batchmill.text;

import static io.batchmill.text.Texts.record;
import static io.batchmill.text.Texts.sentences;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.batchmill.batch.Batch;
import io.batchmill.batch.Safetensors;
import io.batchmill.counts.Counts;
import io.batchmill.counts.SourceCount;
import io.batchmill.diagnosis.FeedDiagnosis;
import io.batchmill.input.Rejection;
import io.batchmill.input.Warning;
import io.batchmill.testing.InMemoryFeed;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class MixTest {
  private static final List<String> SOURCES = List.of("web", "code", "books");
  private static final Map<String, Double> SHARES = Map.of("web", 0.5, "code", 0.3, "books", 0.2);
  private static final int WINDOWS = 60;
  private static final int LONGEST = 9;

  /** Tokens that came in, by window and source. */
  private final long[][] received = new long[WINDOWS][SOURCES.size()];

  /** A sentence's first id names it and its source. Every fifth window has no books. */
  private InMemoryFeed run(boolean restarts) {
    InMemoryFeed feed =
        Texts.feed("mix", SHARES, "window", "10 ms", "splits", List.of("train", "val"));
    Random random = new Random(3);
    long number = 0;
    for (int window = 0; window < WINDOWS; window++) {
      int[] sentences = {40, 3, window % 5 == 4 ? 0 : 12};
      for (int source = 0; source < sentences.length; source++) {
        received[window][source] = 0;
        for (int i = 0; i < sentences[source]; i++) {
          List<Long> ids = Collections.nCopies(1 + random.nextInt(LONGEST), 3 * number++ + source);
          String split = i == 2 ? "val" : "train";
          received[window][source] += i == 2 ? 0 : ids.size();
          feed.add(
              10L * window,
              record(Map.of("input_ids", ids, "source", SOURCES.get(source), "split", split)));
        }
      }
      feed.close(10L * window);
      feed.drain();
      if (restarts) {
        feed.restart();
      }
    }
    return feed;
  }

  @Test
  void holdsTheSharesInEachWindowAndCarriesTheError() {
    InMemoryFeed feed = run(false);
    long[][] tokens = new long[WINDOWS][SOURCES.size()];
    List<Long> heldOut = new ArrayList<>();
    for (Safetensors batch : feed.finish()) {
      int window = Integer.parseInt(batch.metadata("window_start")) / 10;
      for (List<Long> sentence : sentences(batch, "input_ids")) {
        if (batch.metadata("split").equals("val")) {
          heldOut.add(sentence.get(0));
        } else {
          tokens[window][(int) (sentence.get(0) % 3)] += sentence.size();
        }
      }
    }
    assertThat(heldOut).doesNotHaveDuplicates().hasSize(3 * WINDOWS - WINDOWS / 5);
    for (int source = 0; source < SOURCES.size(); source++) {
      double error = 0;
      long total = 0;
      for (int window = 0; window < WINDOWS; window++) {
        double share = received[window][source] == 0 ? 0 : SHARES.get(SOURCES.get(source));
        double wanted = Arrays.stream(received[window]).sum() * share / (window % 5 == 4 ? 0.8 : 1);
        assertThat((double) tokens[window][source]).isCloseTo(wanted, within((double) LONGEST));
        error += tokens[window][source] - wanted;
        total += tokens[window][source];
        assertThat(error).isCloseTo(0, within(LONGEST / 2.0 + 1e-6));
      }
      assertThat(feed.counts.get(SourceCount.TOKENS.of(SOURCES.get(source)))).isEqualTo(total);
    }
    assertThat(feed.counts.get(Counts.BATCHED))
        .isEqualTo(
            feed.counts.get(Counts.ACCEPTED)
                - feed.counts.get("thinned")
                + feed.counts.get("repeated"));
    assertThat(
            FeedDiagnosis.of(
                InMemoryFeed.read(Map.of("mix", SHARES), TextOptions::read),
                feed.counts::get,
                true))
        .extracting(Warning::text)
        .anyMatch(text -> text.startsWith("mix uses each sentence of 'code'"));
  }

  @Test
  void givesTheSameBytesAfterRestarts() {
    assertThat(run(true).batches.stream().map(Batch::bytes))
        .containsExactlyElementsOf(run(false).batches.stream().map(Batch::bytes).toList());
  }

  @Test
  void theSourceDefaultsToTheNameOfTheTopicOrFile() throws Rejection {
    Mix mix = new Mix(List.of("code.v2", "web"), List.of(0.5, 0.5));
    assertThat(mix.sourceOf(Texts.text("a"), "web")).isEqualTo(1);
    assertThat(mix.sourceOf(Texts.text("a"), "/data/code.v2.jsonl.gz")).isEqualTo(0);
    assertThat(mix.sourceOf(record(Map.of("source", "web")), "code.v2")).isEqualTo(1);
    assertThatThrownBy(() -> mix.sourceOf(Texts.text("a"), "web.archive"))
        .hasMessageContaining("'web.archive', which mix does not list");
    assertThatThrownBy(() -> Texts.feed("mix", Map.of("web", 0.7)))
        .hasMessage("mix: the shares must add up to 1, not 0.7");
  }
}
