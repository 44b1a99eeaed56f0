package io.batchmill.text;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.batchmill.operators.settings.SettingException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TextOptionsTest {
  private static void assertErrorNamesKey(String key, Object... keys) {
    assertThatThrownBy(() -> Texts.feed(keys))
        .isInstanceOf(SettingException.class)
        .hasMessageStartingWith(key + ": ");
  }

  @Test
  void namesTheKeyAtFault() {
    assertErrorNamesKey("max-tokens", "max-tokens", 64, "batch-size", 4);
    assertErrorNamesKey("max-tokens", "max-tokens", 64, "pack", 128);
    assertErrorNamesKey("max-tokens", "max-tokens", 64, "buckets", List.of(8, 128));
    assertErrorNamesKey("max-tokens", "max-tokens", 64, "max-length", 128);
    assertErrorNamesKey("buckets", "pack", 64, "buckets", List.of(8));
    assertErrorNamesKey("max-length", "pack", 64, "max-length", 65);
    assertErrorNamesKey("max-length", "buckets", List.of(8), "max-length", 8);
    assertErrorNamesKey("batch-size", "pack", 1 << 20);
    assertErrorNamesKey("pack", "pack", true);
    assertErrorNamesKey("vocabulary.file", "vocabulary", Map.of("frozen", true));
    assertErrorNamesKey("vocabulary.file", "vocabulary", Map.of("file", "absent.jsonl"));
    assertErrorNamesKey("tokenizer", "tokenizer", "gpt2");
    assertErrorNamesKey("vocabulary", "tokenizer", "t.json", "vocabulary", Map.of("max-size", 9));
    assertErrorNamesKey("first-id", "tokenizer", "t.json", "first-id", 9);
    assertErrorNamesKey(
        "input.fields.tokens", "input", Map.of("fields", Map.of("text", "a", "tokens", "b")));
  }
}
