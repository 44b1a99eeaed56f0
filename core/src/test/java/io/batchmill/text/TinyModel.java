package io.batchmill.text;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.batchmill.batch.Safetensors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A model's folder whose tokens are single characters, {@code ab} and some special ones. */
final class TinyModel {
  private static final List<String> SPECIAL = List.of("<start>", "<end>", "<call>", "<bos>");
  private static final List<String> TOKENS =
      Stream.of(
              Stream.of("ab", "🌾", "\n"),
              IntStream.range(' ', 127).mapToObj(Character::toString),
              SPECIAL.stream())
          .flatMap(tokens -> tokens)
          .toList();

  private TinyModel() {}

  static void write(Path folder, String tokenizerConfig) throws IOException {
    Map<String, Object> model =
        Map.of(
            "type", "BPE",
            "vocab", TOKENS.stream().collect(Collectors.toMap(token -> token, TinyModel::id)),
            "merges", List.of("a b"));
    List<?> added =
        SPECIAL.stream()
            .map(
                token ->
                    Map.of(
                        "id", id(token),
                        "content", token,
                        "special", true,
                        "single_word", false,
                        "lstrip", false,
                        "rstrip", false,
                        "normalized", false))
            .toList();
    new ObjectMapper()
        .writeValue(
            folder.resolve("tokenizer.json").toFile(),
            Map.of("model", model, "added_tokens", added));
    Files.writeString(folder.resolve("tokenizer_config.json"), tokenizerConfig);
  }

  static long id(String token) {
    return TOKENS.indexOf(token);
  }

  /** Each sentence as text, with what a model would learn to predict in square brackets. */
  static List<String> show(List<Safetensors> batches) {
    List<String> shown = new ArrayList<>();
    for (Safetensors batch : batches) {
      Iterator<List<Long>> allLabels = Texts.sentences(batch, "labels").iterator();
      for (List<Long> ids : Texts.sentences(batch, "input_ids")) {
        List<Long> labels = allLabels.next();
        StringBuilder text = new StringBuilder();
        boolean open = false;
        for (int i = 0; i < ids.size(); i++) {
          boolean trained = i > 0 && labels.get(i).equals(ids.get(i));
          text.append(trained == open ? "" : trained ? "[" : "]");
          text.append(TOKENS.get(ids.get(i).intValue()));
          open = trained;
        }
        shown.add(text + (open ? "]" : ""));
      }
    }
    return shown;
  }
}
