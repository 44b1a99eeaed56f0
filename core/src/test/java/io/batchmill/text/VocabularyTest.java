package io.batchmill.text;

import static io.batchmill.text.Texts.feed;
import static io.batchmill.text.Texts.ids;
import static io.batchmill.text.Texts.run;
import static io.batchmill.text.Texts.sentences;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.batchmill.batch.Note;
import io.batchmill.testing.InMemoryFeed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VocabularyTest {
  @TempDir Path folder;

  private static String entry(String key, int id) {
    return "{\"space\":\"token\",\"key\":\"%s\",\"id\":%d}".formatted(key, id);
  }

  private String file(String... lines) throws IOException {
    return Files.writeString(folder.resolve("dictionary.jsonl"), String.join("\r\n", lines)) + "";
  }

  @Test
  void countsWhatAFrozenVocabularyLacks() throws IOException {
    InMemoryFeed feed = feed("vocabulary", Map.of("file", file(entry("a", 2)), "frozen", true));
    assertThat(sentences(run(feed, "a z"))).containsExactly(ids(2, 1));
    assertThat(feed.counts.get("unknown_tokens")).isEqualTo(1);
    assertThat(feed.notes(Note.Kind.DICTIONARY)).containsExactly(entry("a", 2));
  }

  @Test
  void keepsSavedIdsAndFillsTheGapsUpToTheLimit() throws IOException {
    String label = "{\"space\":\"label\",\"key\":\"c\",\"id\":2}";
    file("\ufeff" + entry("b", 9), "", label, entry("a", 3), entry("b", 9));
    InMemoryFeed feed = feed("vocabulary", Map.of("file", folder, "max-size", 4));
    feed.restart();
    feed.close(-1);
    feed.restart();
    assertThat(sentences(run(feed, "c b d a e"))).containsExactly(ids(2, 9, 4, 3, 1));
    assertThat(feed.notes(Note.Kind.DICTIONARY))
        .containsExactly(entry("a", 3), entry("b", 9), entry("c", 2), entry("d", 4));
  }

  @Test
  void namesTheLineAndTheFaultOfABadFile() throws IOException {
    Map<String, String> faults =
        Map.of(
            entry("a", 3),
            "line 2: 'a' has two ids, 2 and 3",
            entry("b", 2),
            "line 2: 'a' and 'b' both have the id 2",
            entry("b", -1),
            "line 2: the id -1",
            entry("b", 3).replace("token", "tokens"),
            "line 2: the space 'tokens' is unknown",
            "{\"b\": 3}",
            "line 2: an entry needs",
            "{\"space\":",
            "is not JSON at line 2");
    for (Map.Entry<String, String> fault : faults.entrySet()) {
      String file = file(entry("a", 2), fault.getKey());
      assertThatThrownBy(() -> feed("vocabulary", Map.of("file", file)))
          .hasMessageStartingWith("vocabulary.file: ")
          .hasMessageContaining(fault.getValue());
    }
    String file = file(entry("a", 2), entry("b", 3));
    assertThatThrownBy(() -> feed("vocabulary", Map.of("file", file, "max-size", 1)))
        .hasMessage("vocabulary.max-size: is less than the 2 tokens of the file");
  }
}
