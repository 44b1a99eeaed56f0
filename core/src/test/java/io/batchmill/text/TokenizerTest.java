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
import io.batchmill.testing.InMemoryFeed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.SerializationUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TokenizerTest {
  /** Asks for padding to 16 and truncation to 3, neither of which may happen. */
  private static final String WORD_PIECES =
      """
      {"version": "1.0",
       "truncation": {"direction": "Right", "max_length": 3, "strategy": "LongestFirst", "stride": 0},
       "padding": {"strategy": {"Fixed": 16}, "direction": "Right", "pad_to_multiple_of": null,
                   "pad_id": 0, "pad_type_id": 0, "pad_token": "[PAD]"},
       "added_tokens": [{"id": 8, "content": "<new>", "single_word": false, "lstrip": false,
                         "rstrip": false, "normalized": false, "special": true}],
       "normalizer": {"type": "Lowercase"},
       "pre_tokenizer": {"type": "WhitespaceSplit"},
       "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
       "model": {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##",
                 "max_input_chars_per_word": 100,
                 "vocab": {"[PAD]": 0, "[CLS]": 1, "[SEP]": 2, "[UNK]": 3, "mill": 4, "##s": 5,
                           "turn": 6, "🌾": 7}}}
      """;

  @TempDir Path folder;

  private Path file(String json) throws IOException {
    return Files.writeString(folder.resolve("tokenizer.json"), json);
  }

  @Test
  void travelsWithTheFeedAndPublishesItsVocabulary() throws Exception {
    Path file = file(WORD_PIECES);
    TextFeed read =
        InMemoryFeed.read(Map.of("tokenizer", file, "shuffle", false), TextOptions::read);
    Files.delete(file);
    TextFeed shipped = SerializationUtils.clone(read);
    InMemoryFeed feed = new InMemoryFeed(shipped, new TextEncoder(shipped));
    feed.add(0, record(Map.of("tokens", List.of("mill", "##s", "oats"))));
    feed.restart();
    List<Safetensors> batches = run(feed, "Mills turn 🌾 oats<new>", "  ", "\ud800 \0 mill");
    assertThat(sentences(batches))
        .containsExactly(ids(4, 5, 3), ids(1, 4, 5, 6, 7, 3, 8, 2), ids(1, 3, 3, 4, 2));
    assertThat(batches.get(0).metadata("dictionary_sizes")).isEqualTo("{\"token\":9}");
    assertThat(feed.notes(Note.Kind.DICTIONARY))
        .hasSize(9)
        .endsWith("{\"space\":\"token\",\"key\":\"<new>\",\"id\":8}");
  }

  @Test
  void readsTheVocabularyOfAUnigramModel() throws IOException {
    file(
        """
        {"model": {"type": "Unigram", "unk_id": 0, "vocab": [["?", 0], ["a", -2], ["ab", -1]]}}
        """);
    InMemoryFeed feed = feed("tokenizer", folder, "shuffle", false);
    feed.add(0, record(Map.of("tokens", List.of("ab", "z"))));
    assertThat(sentences(run(feed, "aba"))).containsExactly(ids(2, 0), ids(2, 1));
  }

  @Test
  void rejectsTextThatTheTokenizerCannotEncode() throws IOException {
    InMemoryFeed feed = feed("tokenizer", file(WORD_PIECES.replace("\"[UNK]\": 3", "\"x\": 3")));
    assertThat(sentences(run(feed, "oats", "mill"))).containsExactly(ids(1, 4, 2));
    assertThat(feed.notes(Note.Kind.REJECTED)).singleElement().asString().contains("[UNK]");
  }

  @Test
  void refusesAFileThatIsNoUsableTokenizer() throws IOException {
    Map<String, String> faults =
        Map.of(
            "{\"model_max_length\": 512}", "no model.vocab",
            "", "no model.vocab",
            "a b", "is not JSON",
            "{\"model\": {\"vocab\": {}, \"dropout\": 0.1}}", "model.dropout",
            "{\"model\": {\"vocab\": {}, \"type\": \"Other\"}}", "library refuses it");
    for (Map.Entry<String, String> fault : faults.entrySet()) {
      Path file = file(fault.getKey());
      assertThatThrownBy(() -> feed("tokenizer", file))
          .hasMessageStartingWith("tokenizer: ")
          .hasMessageContaining(fault.getValue());
    }
  }
}
