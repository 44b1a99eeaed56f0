package io.batchmill.labelled;

import static io.batchmill.labelled.Samples.count;
import static io.batchmill.labelled.Samples.feed;
import static io.batchmill.labelled.Samples.finish;
import static io.batchmill.labelled.Samples.in;
import static io.batchmill.labelled.Samples.json;
import static io.batchmill.labelled.Samples.record;
import static org.assertj.core.api.Assertions.assertThat;

import io.batchmill.batch.Safetensors;
import io.batchmill.counts.ClassCount;
import io.batchmill.counts.Counts;
import io.batchmill.labelled.Samples.Sample;
import io.batchmill.testing.InMemoryFeed;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LabelledSplitsTest {
  private static final String HALVES = "'window': '1 s', 'splits': {'train': 0.5, 'test': 0.5}";
  private static final String TENTHS =
      "'window': '1 s', 'splits': {'train': 0.8, 'val': 0.1, 'test': 0.1}";

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void classesStayWithinOneOfTheirSharesOverWindowsAndRestarts(boolean shuffle) {
    Random random = new Random(1);
    Map<String, Integer> percents = Map.of("train", 47, "a", 47, "b", 3, "c", 2, "d", 1, "none", 0);
    InMemoryFeed feed =
        feed(
            "'window': '1 s', 'shuffle': "
                + shuffle
                + ", 'splits': {'train': 0.47, 'a': 0.47, 'b': 0.03, 'c': 0.02, 'd': 0.01, 'none': 0}");
    for (int time = 0; time < 60_000; time += random.nextInt(50)) {
      feed.add(time, record("label=" + random.nextInt(1 + random.nextInt(1 + time / 200))));
      if (random.nextInt(100) == 0) {
        feed.close(time / 1000 * 1000L - 1);
        feed.drain();
        feed.restart();
      }
    }
    List<Sample> samples = new ArrayList<>(finish(feed));
    samples.sort(Comparator.comparing(sample -> Integer.valueOf(sample.id())));
    assertThat(samples).hasSize((int) feed.counts.get(Counts.READ));
    Map<String, Map<String, Integer>> counts = new HashMap<>();
    for (int i = 0; i < samples.size(); i++) {
      Sample sample = samples.get(i);
      if (!counts.containsKey(sample.label())) {
        assertThat(sample.split()).isEqualTo("train");
      }
      counts
          .computeIfAbsent(sample.label(), label -> new HashMap<>())
          .merge(sample.split(), 1, Integer::sum);
      if (!shuffle) {
        checkShares(counts.get(sample.label()), percents);
      } else if (i + 1 == samples.size() || samples.get(i + 1).window() > sample.window()) {
        counts.values().forEach(ofClass -> checkShares(ofClass, percents));
      }
    }
    counts.forEach(
        (label, ofClass) ->
            ofClass.forEach(
                (split, count) ->
                    assertThat(feed.counts.get(new ClassCount(split, label).name()))
                        .isEqualTo((long) count)));
  }

  private static void checkShares(Map<String, Integer> counts, Map<String, Integer> percents) {
    int total = counts.values().stream().mapToInt(Integer::intValue).sum();
    percents.forEach(
        (split, percent) ->
            assertThat(Math.abs(100 * counts.getOrDefault(split, 0) - total * percent))
                .isLessThan(100));
  }

  @Test
  void heldOutSamplesAreNotPeriodicInTheInput() {
    InMemoryFeed feed = feed(TENTHS);
    IntStream.range(0, 1000).forEach(i -> feed.add(0, record("label=a")));
    assertThat(count(in("test", finish(feed)), sample -> Integer.parseInt(sample.id()) % 10))
        .hasSize(10);
  }

  @Test
  void onlyTrainIsOversampledAndNoIdIsInTwoSplits() {
    InMemoryFeed feed = feed(TENTHS + ", 'balance': 'oversample'");
    IntStream.range(0, 100).forEach(i -> feed.add(0, record(i < 90 ? "label=A" : "label=B")));
    List<Sample> samples = finish(feed);
    assertThat(count(samples.stream(), sample -> sample.split() + sample.label()))
        .isEqualTo(
            Map.of("trainA", 72L, "trainB", 72L, "valA", 9L, "valB", 1L, "testA", 9L, "testB", 1L));
    assertThat(samples.stream().distinct().map(Sample::id)).hasSize(100).doesNotHaveDuplicates();
    assertThat(
            count(in("train", samples).filter(sample -> sample.label().equals("B")), Sample::id)
                .values())
        .containsOnly(9L);
    assertThat(feed.counts.get("oversampled")).isEqualTo(64);
  }

  @Test
  void aGroupWithTwoLabelsKeepsItsSplitAcrossARestart() {
    InMemoryFeed feed = feed(HALVES);
    feed.add(0, record("label=a"));
    feed.add(0, record("label=a group=g id=before"));
    closeAndRestart(feed, 999);
    feed.add(1000, record("label=b group=g id=after"));
    assertThat(in("test", finish(feed)).map(Sample::id)).containsExactly("before", "after");
  }

  @Test
  void groupsShiftTheSharesByAboutOneGroup() {
    InMemoryFeed feed = feed(TENTHS);
    for (int i = 0; i < 2000; i++) {
      feed.add(
          0,
          record("group=" + i % 100 + " label=" + (i % 100 < 30 && i >= 1500 ? "rare" : "common")));
    }
    List<Sample> samples = finish(feed);
    for (String split : List.of("val", "test")) {
      assertThat(count(in(split, samples), Sample::label).get("rare")).isBetween(10L, 20L);
      assertThat(count(in(split, samples), Sample::label).get("common")).isBetween(165L, 205L);
    }
  }

  @Test
  void linkedIdsAndGroupsNeverSpanSplits() {
    Random random = new Random(2);
    InMemoryFeed feed = feed(HALVES);
    Map<String, String> groupOfPayload = new HashMap<>();
    for (int i = 0; i < 1500; i++) {
      groupOfPayload.put("" + i, "" + random.nextInt(1500));
      feed.add(
          i * 10L,
          record(
              "label=%d id=%d group=%s payload=%d"
                  .formatted(i % 3, random.nextInt(1500), groupOfPayload.get("" + i), i)));
      if (i % 100 == 99) {
        closeAndRestart(feed, i * 10L + 9);
      }
    }
    Map<String, String> splits = new HashMap<>();
    for (Safetensors batch : feed.finish()) {
      String split = batch.metadata("split");
      json(batch.metadata("ids"))
          .forEach(id -> assertThat(splits.put("id " + id, split)).isIn(null, split));
      json(batch.metadata("payloads"))
          .forEach(
              payload ->
                  assertThat(splits.put("group " + groupOfPayload.get(payload.asText()), split))
                      .isIn(null, split));
    }
    assertThat(feed.counts.rejections())
        .isNotEmpty()
        .hasSize((int) (1500 - feed.counts.get(Counts.BATCHED)))
        .allMatch(note -> note.json().contains("would leak"));
    assertThat(feed.counts.get(Counts.ACCEPTED)).isEqualTo(feed.counts.get(Counts.BATCHED));
    assertThat(feed.counts.get("remembered")).isEqualTo(splits.size());
  }

  @Test
  void anIdIsForgottenOnlyAfterItHasBeenAbsentForTheExpiry() {
    InMemoryFeed feed = feed(HALVES + ", 'split-memory': '2 s'");
    for (long time : new long[] {0, 2000, 4000, 7000}) {
      feed.add(time, record("label=a id=x"));
      closeAndRestart(feed, time + 999);
    }
    assertThat(finish(feed))
        .extracting(Sample::split)
        .containsExactly("train", "train", "train", "test");
  }

  @Test
  void expiryGivesTheSpaceBack() {
    assertThat(stateAfterBurst("3 s")).isLessThan(stateAfterBurst("forever") - 5000 * Long.BYTES);
    assertThat(stateAfterBurst("3 s")).isLessThan(20_000);
  }

  private static long stateAfterBurst(String expiry) {
    InMemoryFeed feed = feed(HALVES + ", 'split-memory': '" + expiry + "'");
    for (int window = 0; window < 60; window++) {
      for (int i = 0; i < (window == 0 ? 5000 : 50); i++) {
        feed.add(window * 1000L, record("label=a id=" + i));
      }
      closeAndRestart(feed, window * 1000L + 999);
    }
    return feed.stateBytes();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'balance': 'oversample', 'remainder': 'carry'",
        "'balance': 'undersample', 'epochs': 2",
        "'shuffle': false, 'remainder': 'drop'"
      })
  void restartsAndBlockBoundariesChangeNoByte(String keys) {
    List<String> expected = run(keys, () -> false);
    assertThat(expected).hasSizeGreaterThan(50);
    for (int seed = 0; seed < 3; seed++) {
      Random crashes = new Random(seed);
      assertThat(run(keys, () -> crashes.nextInt(12) == 0)).isEqualTo(expected);
    }
  }

  private static List<String> run(String keys, BooleanSupplier crashes) {
    Random random = new Random(3);
    InMemoryFeed feed =
        feed(TENTHS + ", 'batch-size': 4, 'clip': 45, 'split-memory': '2 s', " + keys);
    for (int pane = 0; pane < 30; pane++) {
      long tick = pane / 2 * 1000L + pane % 2;
      for (int i = 0; i < 30; i++) {
        String link =
            List.of(
                    "",
                    " id=" + random.nextInt(99),
                    " group=" + random.nextInt(20),
                    " payload=" + i)
                .get(random.nextInt(4));
        feed.add(
            tick,
            tick,
            record(
                "label="
                    + random.nextInt(3)
                    + " features="
                    + i
                    + (random.nextInt(20) == 0 ? "" : ",1")
                    + link));
        if (crashes.getAsBoolean()) {
          feed.restart();
        }
      }
      feed.close(pane % 2 == 0 ? tick : tick + 998);
      while (feed.step()) {
        if (crashes.getAsBoolean()) {
          feed.restart();
        }
      }
    }
    feed.finish();
    return Stream.concat(
            feed.batches.stream().map(batch -> UUID.nameUUIDFromBytes(batch.bytes()).toString()),
            Stream.of(feed.counts.byName().toString()))
        .toList();
  }

  private static void closeAndRestart(InMemoryFeed feed, long lastTick) {
    feed.close(lastTick);
    feed.drain();
    feed.restart();
  }
}
