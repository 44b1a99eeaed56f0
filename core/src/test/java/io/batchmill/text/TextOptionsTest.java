package io.batchmill.text;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.batchmill.operators.settings.SettingException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TextOptionsTest {
  private static void assertBlames(String key, Object... keys) {
    assertThatThrownBy(() -> Texts.feed(keys))
        .isInstanceOf(SettingException.class)
        .hasMessageStartingWith(key + ": ");
  }

  @Test
  void namesTheKeyAtFault() {
    assertBlames("max-tokens", "max-tokens", 64, "batch-size", 4);
    assertBlames("max-tokens", "max-tokens", 64, "pack", 128);
    assertBlames("max-tokens", "max-tokens", 64, "buckets", List.of(8, 128));
    assertBlames("max-tokens", "max-tokens", 64, "max-length", 128);
    assertBlames("buckets", "pack", 64, "buckets", List.of(8));
    assertBlames("max-length", "pack", 64, "max-length", 65);
    assertBlames("max-length", "buckets", List.of(8), "max-length", 8);
    assertBlames("batch-size", "pack", 1 << 20);
    assertBlames("pack", "pack", true);
    assertBlames("vocabulary.file", "vocabulary", Map.of("frozen", true));
    assertBlames("vocabulary.file", "vocabulary", Map.of("file", "absent.jsonl"));
    assertBlames("tokenizer", "tokenizer", "gpt2");
    assertBlames("vocabulary", "tokenizer", "t.json", "vocabulary", Map.of("max-size", 9));
    assertBlames("first-id", "tokenizer", "t.json", "first-id", 9);
    assertBlames(
        "input.fields.tokens", "input", Map.of("fields", Map.of("text", "a", "tokens", "b")));
  }
}
