package io.batchmill.labelled;

import static io.batchmill.labelled.Samples.feed;
import static io.batchmill.labelled.Samples.json;
import static io.batchmill.labelled.Samples.record;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.batchmill.batch.Note;
import io.batchmill.batch.Safetensors;
import io.batchmill.counts.ClassCount;
import io.batchmill.counts.Counts;
import io.batchmill.testing.InMemoryFeed;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LabelEncodingTest {
  private static InMemoryFeed fed(String keys, String labels) {
    InMemoryFeed feed = feed("'shuffle': false, " + keys);
    for (String label : labels.split(" ", -1)) {
      feed.add(0, record("label=" + label));
    }
    return feed;
  }

  private static List<String> reasons(InMemoryFeed feed) {
    return feed.notes(Note.Kind.REJECTED).stream()
        .map(note -> json(note).get("reason").asText())
        .toList();
  }

  @Test
  void numbersAreFloatsAndUnusableOnesAreRejected() {
    InMemoryFeed feed =
        fed(
            "'label-type': 'number', 'drop-labels': [-999, 'inf']",
            "2.5 cat nan -999.0 -3 1e50 inf 1,234 1e-7");
    feed.add(0, record("id=a"));
    assertThat(feed.finish().get(0).tensor("y").floats()).containsExactly(2.5f, -3f, 1e-7f);
    assertThat(feed.counts.get(Counts.SKIPPED)).isEqualTo(3);
    assertThat(String.join("\n", reasons(feed)))
        .hasLineCount(4)
        .contains("needs a finite one", "too large", "thousands comma", "no 'label'");
    assertThat(feed.notes(Note.Kind.DICTIONARY)).isEmpty();
    assertThat(feed.counts.byName().keySet()).allMatch(name -> ClassCount.parse(name) == null);
  }

  @ParameterizedTest
  @CsvSource({"any, 2", "integer, 0"})
  void integersAreTheirOwnIds(String type, int rejected) {
    InMemoryFeed feed =
        fed(
            "'label-ids': 'as-is', 'drop-labels': ['unsure', '05'], 'label-type': '" + type + "'",
            "7 cat -1 unsure 7.0 5 0.5 9000000000");
    Safetensors batch = feed.finish().get(0);
    assertThat(batch.tensor("y").longs()).containsExactly(7, -1, 7, 9_000_000_000L);
    assertThat(batch.metadata("dictionary_sizes")).isEqualTo("{}");
    assertThat(reasons(feed)).hasSize(rejected).allMatch(each -> each.contains("label-ids: dense"));
    assertThat(feed.counts.get(new ClassCount("train", "7").name())).isEqualTo(2);
    assertThat(feed.notes(Note.Kind.DICTIONARY)).isEmpty();
  }

  /** Each of five windows ends with a restart. */
  private static List<Safetensors> windows(String keys) {
    InMemoryFeed feed = feed("'window': '1 s', 'splits': {'train': 0.8, 'val': 0.2}, " + keys);
    for (int i = 0; i < 200; i++) {
      long window = i / 40 * 1000L;
      feed.add(window, record("label=" + labelOf(i) + " id=" + i));
      if (i % 40 == 39) {
        feed.close(window);
        feed.drain();
        feed.restart();
      }
    }
    return feed.finish();
  }

  private static int labelOf(int sample) {
    return 90 - 30 * new Random(sample).nextInt(5);
  }

  @Test
  void asIsLabelsAreSplitAndBalancedAsDenseOnesAre() {
    List<Safetensors> asIs = windows("'balance': 'oversample', 'label-ids': 'as-is'");
    assertThat(asIs.stream().map(batch -> batch.metadata("ids")))
        .containsExactlyElementsOf(
            windows("'balance': 'oversample'").stream().map(b -> b.metadata("ids")).toList());
    for (Safetensors batch : asIs) {
      assertThat(batch.tensor("y").longs())
          .containsExactly(
              json(batch.metadata("ids"))
                  .valueStream()
                  .mapToLong(id -> labelOf(id.asInt()))
                  .toArray());
    }
  }

  @Test
  void numbersAreSplitAsOneClass() {
    assertThat(windows("'label-type': 'number'"))
        .filteredOn(batch -> batch.metadata("split").equals("val"))
        .extracting(batch -> batch.tensor("y").size())
        .containsExactly(8, 8, 8, 8, 8);
  }

  @ParameterizedTest
  @CsvSource({
    "number, label-ids, as-is",
    "string, label-ids, as-is",
    "number, balance, oversample"
  })
  void keysThatContradictTheTypeAreRefused(String type, String key, String value) {
    assertThatThrownBy(() -> feed("'label-type': '%s', '%s': '%s'".formatted(type, key, value)))
        .hasMessageStartingWith(key + ": ")
        .hasMessageContaining("label-type");
  }
}
