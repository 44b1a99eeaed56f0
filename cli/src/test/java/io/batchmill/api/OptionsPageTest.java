package io.batchmill.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.batchmill.options.DeclaredOption.Description;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.SortedMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Generates docs/options.md from the code that reads the keys. {@code -Dwrite.docs} rewrites it.
 */
class OptionsPageTest {
  private static final Path DOCS = Path.of("../docs");

  private final StringBuilder page =
      new StringBuilder(
          """
      # Options

      <!-- Generated from the code: scripts/test -Dwrite.docs rewrites it. -->

      A duration is a number and a unit: `500 ms`, `10 s`, `5 min`, `2 h`, `1 d`.
      """);

  @Test
  void thePageHasEveryKeyAndTheManualExplainsEach() throws IOException {
    OptionDocs docs = new OptionDocs();
    SortedMap<String, Description> common = docs.ofFeed("graph");
    OptionDocs.KINDS.forEach(kind -> common.keySet().retainAll(docs.ofFeed(kind).keySet()));

    appendTable("The job", docs.ofJob(), "jobs");
    appendTable("Every feed", common, "jobs", "input", "typed-input", "output");
    for (String kind : OptionDocs.KINDS) {
      SortedMap<String, Description> ofKind = docs.ofFeed(kind);
      ofKind.keySet().removeAll(common.keySet());
      appendTable(
          "`kind: " + kind + "`",
          ofKind,
          kind.equals("graph")
              ? new String[] {kind, "features", "evaluation"}
              : kind.equals("text") ? new String[] {kind, "fine-tuning"} : new String[] {kind});
    }
    if (System.getProperty("write.docs") != null) {
      Files.writeString(DOCS.resolve("options.md"), page);
    }
    assertThat(DOCS.resolve("options.md")).hasContent(page.toString());
  }

  private void appendTable(String title, Map<String, Description> options, String... pages)
      throws IOException {
    StringBuilder manual = new StringBuilder();
    for (String name : pages) {
      manual.append(Files.readString(DOCS.resolve(name + ".md")));
    }
    page.append("\n## ")
        .append(title)
        .append("\n\n")
        .append(
            Stream.of(pages)
                .map(name -> "[%s.md](%s.md)".formatted(name, name))
                .collect(Collectors.joining(", ", "Explained in ", ".")));
    page.append("\n\n| Key | Takes | Default |\n|---|---|---|\n");
    options.forEach(
        (key, description) -> {
          assertThat(description.takes())
              .as("what %s takes; see OptionReader.describe", key)
              .isNotEmpty();
          assertThat(
                  manual
                      .toString()
                      .matches("(?s).*\\b" + key.substring(key.lastIndexOf('.') + 1) + "[`:].*"))
              .as("%s is explained", key)
              .isTrue();
          page.append(
              "| `%s` | %s | %s |\n"
                  .formatted(key, description.takes(), description.defaultValue()));
        });
  }
}
