package io.batchmill.labelled;

import static io.batchmill.labelled.Samples.count;
import static io.batchmill.labelled.Samples.feed;
import static io.batchmill.labelled.Samples.finish;
import static io.batchmill.labelled.Samples.in;
import static io.batchmill.labelled.Samples.json;
import static io.batchmill.labelled.Samples.record;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.batchmill.batch.Note;
import io.batchmill.batch.Safetensors;
import io.batchmill.counts.ClassCount;
import io.batchmill.counts.Counts;
import io.batchmill.labelled.Samples.Sample;
import io.batchmill.testing.InMemoryFeed;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LabelledFeedTest {
  @Test
  void cleaningSkipsAndKeepsTheDictionaryClean() {
    InMemoryFeed feed =
        feed(
            "'label-type': 'integer', 'keep-labels': [1, 2, 3], 'drop-labels': [3], 'shuffle': false");
    Stream.of(
            "label=2",
            "label=cat features=x",
            "label=1.0",
            "label=3",
            "label=4",
            "id=9",
            "label=02")
        .forEach(pairs -> feed.add(0, record(pairs)));
    assertThat(finish(feed))
        .extracting(sample -> sample.id() + ":" + sample.label())
        .containsExactly("1:2", "3:1", "7:2");
    assertThat(
            Stream.of(Counts.READ, Counts.ACCEPTED, Counts.SKIPPED, Counts.REJECTED)
                .map(feed.counts::get))
        .containsExactly(7L, 3L, 3L, 1L);
    assertThat(feed.notes(Note.Kind.DICTIONARY)).hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void clipCountsOverThePanesOfAWindow(boolean shuffle) {
    InMemoryFeed feed = feed("'window': '1 s', 'clip': 30, 'shuffle': " + shuffle);
    for (long tick : new long[] {0, 1, 2, 1000}) {
      IntStream.range(0, tick == 1000 ? 100 : 20)
          .forEach(i -> feed.add(tick, tick, record("label=a")));
      feed.close(tick);
      feed.drain();
      feed.restart();
    }
    List<Integer> ids = finish(feed).stream().map(sample -> Integer.valueOf(sample.id())).toList();
    assertThat(ids).hasSize(60).doesNotHaveDuplicates().noneMatch(id -> id > 40 && id <= 60);
    assertThat(ids).filteredOn(id -> id > 60).hasSize(30);
    assertThat(ids.stream().anyMatch(id -> id > 90)).isEqualTo(shuffle);
    assertThat(feed.counts.get("clipped")).isEqualTo(100);
  }

  @Test
  void aSampleWithAnotherFeatureCountIsRejectedEvenIfItComesFirst() {
    InMemoryFeed feed = feed("'window': '1 s', 'shuffle': false");
    Stream.of("features=9 payload=p", "features=1,-2.5", "features=nan,1e3", "features=1,x")
        .forEach(pairs -> feed.add(0, record("label=a " + pairs)));
    feed.close(999);
    feed.drain();
    feed.restart();
    feed.add(1000, record("label=a"));
    List<Safetensors> batches = feed.finish();
    assertThat(batches).hasSize(1);
    assertThat(batches.get(0).tensor("x").shape()).containsExactly(2, 2);
    assertThat(batches.get(0).tensor("x").floats()).containsExactly(1, -2.5f, Float.NaN, 1000);
    assertThat(batches.get(0).metadata()).doesNotContainKey("payloads");
    assertThat(feed.counts.rejections())
        .extracting(note -> json(note.json()).get("record").asText())
        .containsExactly(
            "{\"id\":\"1\",\"label\":\"a\",\"features\":[9.0],\"payload\":\"p\"}",
            "{\"id\":\"5\",\"label\":\"a\",\"features\":[]}");
    assertThat(feed.counts.get(Counts.ACCEPTED)).isEqualTo(2);
    assertThat(feed.counts.get(Counts.REJECTED)).isEqualTo(3);
  }

  @Test
  void featureCountOverridesTheMajority() {
    InMemoryFeed feed = feed("'feature-count': 1");
    Stream.of("1,2", "3,4", "5")
        .forEach(features -> feed.add(0, record("label=a features=" + features)));
    assertThat(finish(feed)).extracting(Sample::id).containsExactly("3");
    assertThat(feed.notes(Note.Kind.REJECTED))
        .hasSize(2)
        .allMatch(note -> note.contains("feature-count is 1"));
  }

  @Test
  void idsAndPayloadsOfAnyLengthPassThrough() {
    InMemoryFeed feed = feed("'shuffle': false, 'batch-size': 1");
    List<String> texts =
        IntStream.range(0, 17).mapToObj(length -> "\"\0é😀\\" + "x".repeat(length)).toList();
    texts.forEach(text -> feed.add(0, record("label=a id=" + text + " payload=" + text)));
    feed.add(0, record("label=a"));
    List<Safetensors> batches = feed.finish();
    for (String key : List.of("ids", "payloads")) {
      assertThat(
              batches.subList(0, 17).stream()
                  .map(batch -> json(batch.metadata(key)).get(0).textValue()))
          .isEqualTo(texts);
    }
    assertThat(batches.get(17).metadata("payloads")).isEqualTo("[null]");
    assertThat(batches.get(17).tensors()).containsOnlyKeys("y");
  }

  @Test
  void refusesSamplesThatWouldMakeABatchUnreadable() {
    InMemoryFeed feed = feed("'batch-size': 1000000");
    feed.add(0, record("label=a payload=" + "x".repeat(43)));
    feed.add(0, record("label=a features=1" + ",1".repeat(67)));
    feed.add(0, record("label=a payload=" + "x".repeat(42)));
    assertThat(finish(feed)).extracting(Sample::id).containsExactly("3");
    assertThat(feed.notes(Note.Kind.REJECTED))
        .hasSize(2)
        .allMatch(note -> note.contains("lower batch-size"));
  }

  @Test
  void carryFillsBatchesAcrossWindowsAndLosesNothing() {
    InMemoryFeed feed =
        feed("'window': '1 s', 'remainder': 'carry', 'batch-size': 4, 'balance': 'oversample'");
    for (int i = 0; i < 15; i++) {
      feed.add(
          i / 3 * 1000L,
          record("features=" + i + " label=" + (i % 3 == 0 ? "few" : "many" + i / 3)));
    }
    feed.add(9000, record("features=0 label=last"));
    assertThat(count(finish(feed).stream(), Sample::id))
        .hasSize(16)
        .containsEntry("1", 2L)
        .containsEntry("2", 1L);
    assertThat(feed.finish())
        .extracting(batch -> batch.tensor("y").size())
        .containsExactly(4, 4, 4, 4, 4, 1);
  }

  @Test
  void epochsReshuffleTheBalancedTrainingSamplesAlone() {
    InMemoryFeed feed =
        feed("'epochs': 2, 'balance': 'undersample', 'splits': {'train': 0.5, 'test': 0.5}");
    IntStream.range(0, 100).forEach(i -> feed.add(0, record(i < 80 ? "label=A" : "label=B")));
    List<Sample> samples = finish(feed);
    assertThat(count(samples.stream(), sample -> sample.split() + sample.epoch() + sample.label()))
        .isEqualTo(
            Map.of(
                "train0A", 10L, "train0B", 10L, "train1A", 10L, "train1B", 10L, "test0A", 40L,
                "test0B", 10L));
    List<String> ids = in("train", samples).map(Sample::id).toList();
    assertThat(ids.subList(0, 20))
        .containsExactlyInAnyOrderElementsOf(ids.subList(20, 40))
        .isNotEqualTo(ids.subList(20, 40));
  }

  @Test
  void countsOnlyTheFirstThousandClassesByName() {
    InMemoryFeed feed = feed("");
    IntStream.range(0, 1500).forEach(i -> feed.add(0, record("label=" + i)));
    assertThat(count(finish(feed).stream(), Sample::label)).hasSize(1500);
    assertThat(feed.counts.byName().keySet())
        .filteredOn(name -> ClassCount.parse(name) != null)
        .hasSize(1001);
    assertThat(feed.counts.get(new ClassCount("train", ClassCount.OTHERS).name())).isEqualTo(500);
  }

  @Test
  void namesTheKeyThatIsWrong() {
    Map.of(
            "'clip': 0", "clip: must be from 1",
            "'balance': 'smote'", "balance: must be one of off, oversample, undersample",
            "'keep-labels': []", "keep-labels: must list",
            "'keep-labels': ['a'], 'label-type': 'integer'", "keep-labels: must list",
            "'split-memory': 'long'", "split-memory: 'long' is not a duration")
        .forEach(
            (keys, message) ->
                assertThatThrownBy(() -> feed(keys)).hasMessageStartingWith(message));
  }
}
