package io.batchmill.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.batchmill.jobs.job.Job;
import io.batchmill.options.OptionReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Generates docs/options.md from the code that reads the keys. {@code -Dwrite.docs} rewrites it.
 */
class OptionsPageTest {
  private static final Path DOCS = Path.of("../docs");
  private static final List<String> KINDS = List.of("graph", "text", "labelled");

  private final StringBuilder page =
      new StringBuilder(
          """
      # Options

      <!-- Generated from the code: scripts/test -Dwrite.docs rewrites it. -->

      A duration is a number and a unit: `500 ms`, `10 s`, `5 min`, `2 h`, `1 d`.
      """);

  @Test
  void thePageHasEveryKeyAndTheManualExplainsEach() throws IOException {
    Map<String, Object> feeds = new HashMap<>();
    KINDS.forEach(
        kind ->
            feeds.put(
                kind,
                Map.of(
                    "kind",
                    kind,
                    "input",
                    Map.of("topic", "in"),
                    "output",
                    Map.of("topic", kind))));
    OptionReader job =
        new OptionReader(
            Map.of("kafka", Map.of("bootstrap.servers", "127.0.0.1:9092"), "feeds", feeds));
    Job.read("job", job, Path.of(""));
    Map<String, SortedMap<String, OptionReader.Usage>> ofKind = new HashMap<>();
    KINDS.forEach(kind -> ofKind.put(kind, job.section("feeds").section(kind).usages()));
    SortedMap<String, OptionReader.Usage> common = new TreeMap<>(ofKind.get("graph"));
    ofKind.values().forEach(usages -> common.keySet().retainAll(usages.keySet()));

    table("The job", job.usages(), "jobs");
    table("Every feed", common, "jobs", "input", "output");
    for (String kind : KINDS) {
      ofKind.get(kind).keySet().removeAll(common.keySet());
      table("`kind: " + kind + "`", ofKind.get(kind), kind);
    }

    if (System.getProperty("write.docs") != null) {
      Files.writeString(DOCS.resolve("options.md"), page);
    }
    assertThat(DOCS.resolve("options.md")).hasContent(page.toString());
  }

  private void table(String title, Map<String, OptionReader.Usage> usages, String... pages)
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
    usages.forEach(
        (key, usage) -> {
          assertThat(usage.values()).as("what %s takes; see Section.explain", key).isNotEmpty();
          assertThat(
                  manual
                      .toString()
                      .matches("(?s).*\\b" + key.substring(key.lastIndexOf('.') + 1) + "[`:].*"))
              .as("%s is explained", key)
              .isTrue();
          page.append("| `%s` | %s | %s |\n".formatted(key, usage.values(), usage.fallback()));
        });
  }
}
