package io.batchmill.text;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WordCachingTokenizerTest {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String BYTES =
      "{\"type\": \"ByteLevel\", \"add_prefix_space\": false, \"trim_offsets\": true, \"use_regex\": %s}";
  private static final String DIGITS =
      "{\"type\": \"Digits\", \"individual_digits\": true}, " + BYTES.formatted(true);
  private static final String LLAMA =
      """
      {"type": "Split", "behavior": "Isolated", "invert": false, "pattern": {"Regex":
       "(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\\\\r\\\\n\\\\p{L}\\\\p{N}]?\\\\p{L}+|\\\\p{N}{1,3}| ?[^\\\\s\\\\p{L}\\\\p{N}]+[\\\\r\\\\n]*|\\\\s*[\\\\r\\\\n]+|\\\\s+(?!\\\\S)|\\\\s+"}},
      """
          + BYTES.formatted(false);
  private static final List<String> PIECES =
      List.of("a", "s", "'", "1", ".", " ", " ", " ", "\n", "\u00a0", "\u0301", "🌾", "<s>");

  @TempDir Path folder;

  /** Any two bytes merge, so a cut in another place gives other ids. */
  private static ObjectNode definition(String steps) throws IOException {
    ObjectNode root =
        (ObjectNode)
            JSON.readTree(
                """
                {"normalizer": {"type": "NFC"},
                 "pre_tokenizer": {"type": "Sequence", "pretokenizers": [%s]},
                 "added_tokens": [{"id": 0, "content": "<s>", "single_word": false, "lstrip": false,
                                   "rstrip": false, "normalized": false, "special": true}],
                 "post_processor": {"type": "BertProcessing", "cls": ["<s>", 0], "sep": ["!", 1]},
                 "model": {"type": "BPE", "vocab": {"<s>": 0}, "merges": []}}
                """
                    .formatted(steps));
    ObjectNode vocab = root.withObject("/model/vocab");
    IntStream.range('!', 0x144).forEach(c -> vocab.put(Character.toString(c), vocab.size()));
    // In a byte-level vocabulary, the last three are a space, a line break and half a no-break
    // space.
    List<String> bytes = List.of("a", "s", "'", "1", ".", "Ġ", "Ċ", "ł");
    for (String first : bytes) {
      for (String second : bytes) {
        vocab.put(first + second, vocab.size());
        root.withArray("/model/merges").add(first + " " + second);
      }
    }
    return root;
  }

  @Test
  void givesTheLibrarysIdsAndOffsets() throws Exception {
    Random random = new Random(5);
    for (String steps : List.of(BYTES.formatted(true), DIGITS, LLAMA, LLAMA.replace("{1,3}", ""))) {
      ObjectNode definition = definition(steps);
      assertThat(WordCachingTokenizer.suits(definition)).isTrue();
      Tokenizer library = new HuggingFaceTokenizer(JSON.writeValueAsBytes(definition));
      Tokenizer cached = new WordCachingTokenizer(library);
      for (int i = 0; i < 1000; i++) {
        String text =
            random
                .ints(1 + i % 12, 0, PIECES.size())
                .mapToObj(PIECES::get)
                .collect(Collectors.joining());
        Tokenizer.Encoding expected = library.encodeWithOffsets(text, i % 2 == 0);
        Tokenizer.Encoding found = cached.encodeWithOffsets(text, i % 2 == 0);
        assertThat(found.ids()).as(text).isEqualTo(expected.ids());
        assertThat(found.starts()).as(text).isEqualTo(expected.starts());
        assertThat(found.ends()).as(text).isEqualTo(expected.ends());
      }
    }
  }

  @Test
  void leavesAloneATokenizerWhoseTokensMayReachOverASpace() throws IOException {
    ObjectNode strips = definition(DIGITS);
    strips.withObject("/added_tokens/0").put("rstrip", true);
    ObjectNode phrase = definition(DIGITS);
    phrase.withObject("/added_tokens/0").put("content", "a s");
    assertThat(
            List.of(
                strips,
                phrase,
                definition(BYTES.formatted(false)),
                definition(DIGITS.replace("false", "true")),
                definition(LLAMA.replace("Isolated", "Contiguous"))))
        .noneMatch(WordCachingTokenizer::suits);
  }

  @Test
  void aFolderOfTheClassGpt2TokenizerSplitsDigitsAsTransformersDoes() throws Exception {
    Path file = folder.resolve("tokenizer.json");
    JSON.writeValue(file.toFile(), definition(DIGITS));
    Files.writeString(
        folder.resolve("tokenizer_config.json"), "{\"tokenizer_class\": \"GPT2Tokenizer\"}");
    assertThat(Texts.sentences(Texts.run(Texts.feed("tokenizer", folder), "11")).get(0)).hasSize(3);
    assertThat(Texts.sentences(Texts.run(Texts.feed("tokenizer", file), "11")).get(0)).hasSize(4);
  }
}
