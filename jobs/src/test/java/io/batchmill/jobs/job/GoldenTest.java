package io.batchmill.jobs.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the feeds of golden/job.yaml, and compares their output with that of the first release. */
class GoldenTest {
  private static final Path GOLDEN = Path.of("src/test/resources/golden");
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int LONGEST_LIST = 200;

  @TempDir static Path folder;
  private static List<Path> feeds;

  @BeforeAll
  static void runTheFeeds() throws Exception {
    FileUtils.copyDirectory(GOLDEN.toFile(), folder.toFile());
    // Enough rows for several blocks. The algorithm of Random is part of Java's specification.
    Random random = new Random(1);
    Files.writeString(
        folder.resolve("large.csv"),
        Stream.generate(() -> random.nextInt(9000) + "," + random.nextInt(1 + random.nextInt(9000)))
            .limit(70_000)
            .collect(joining("\n", "src,dst\n", "\n")));
    TestJob.run(
        folder,
        Files.readString(GOLDEN.resolve("job.yaml")),
        "flink.state.backend.type=hashmap",
        "flink.execution.checkpointing.interval=1s");
    feeds = folders(folder.resolve("out"));
  }

  @Test
  void splitsIdsAndOrderNeverChange() throws IOException {
    Map<String, String> values = new TreeMap<>();
    for (Path feed : feeds) {
      for (Path split : folders(feed)) {
        values.put(
            feed.getFileName() + " " + split.getFileName(),
            spelt(BatchRows.of(TestJob.parsed(TestJob.batches(split)))));
      }
      Map<String, List<String>> spaces = new TreeMap<>();
      for (JsonNode entry : TestJob.jsonLines(feed.resolve("dictionary.jsonl"))) {
        spaces
            .computeIfAbsent(entry.get("space").asText(), unused -> new ArrayList<>())
            .add(entry.get("key").asText() + "=" + entry.get("id"));
      }
      spaces.forEach(
          (space, entries) -> values.put(feed.getFileName() + " ids of " + space, spelt(entries)));
    }
    assertHolds("fixed.txt", values, "These may never change");
  }

  @Test
  void wholeOutputsChangeOnlyOnPurpose() throws IOException {
    Map<String, String> golden = read("digests.txt");
    Map<String, String> values = new TreeMap<>();
    for (Path feed : feeds) {
      String name = feed.getFileName().toString();
      List<String> batches = new ArrayList<>();
      folders(feed).forEach(split -> batches.addAll(TestJob.digests(TestJob.batches(split))));
      values.put(name + " batches", digest(batches));
      values.put(
          name + " dictionary", digest(Files.readAllLines(feed.resolve("dictionary.jsonl"))));
      values.put(
          name + " rejected",
          spelt(
              TestJob.jsonLines(feed.resolve("rejected.jsonl")).stream()
                  .map(rejection -> rejection.get("position").asText())
                  .sorted()
                  .toList()));
      ObjectNode counts = (ObjectNode) JSON.readTree(feed.resolve("summary.json").toFile());
      String known = golden.get(name + " counts");
      if (known != null) {
        // A release may add counts.
        counts.retain(JSON.readTree(known).propertyStream().map(Map.Entry::getKey).toList());
      }
      values.put(name + " counts", counts.toString());
    }
    assertHolds(
        "digests.txt", values, "A change needs a reason in the commit and in docs/upgrades.md");
  }

  private static void assertHolds(String file, Map<String, String> values, String rule)
      throws IOException {
    Map<String, String> golden = read(file);
    String changed =
        values.entrySet().stream()
            .filter(value -> !value.getValue().equals(golden.get(value.getKey())))
            .map(value -> value.getKey() + " = " + value.getValue() + "\n")
            .collect(joining());
    assertThat(changed)
        .withFailMessage(() -> rule + ". Lines of golden/" + file + " are now:\n" + changed)
        .isEmpty();
    assertThat(values.keySet()).containsAll(golden.keySet());
  }

  private static Map<String, String> read(String file) throws IOException {
    Map<String, String> values = new TreeMap<>();
    for (String line : Files.readAllLines(GOLDEN.resolve(file))) {
      if (!line.isBlank() && !line.startsWith("#")) {
        String[] keyAndValue = line.split(" = ", 2);
        values.put(keyAndValue[0], keyAndValue[1]);
      }
    }
    return values;
  }

  /** A long list is cut short, and a digest stands for the whole. */
  private static String spelt(List<String> items) {
    if (items.size() > LONGEST_LIST) {
      return "%s ... %s in all, %s"
          .formatted(String.join(" ", items.subList(0, 10)), items.size(), digest(items));
    }
    return items.isEmpty() ? "none" : String.join(" ", items);
  }

  private static String digest(List<String> lines) {
    return TestJob.digests(List.of(String.join("\n", lines).getBytes(UTF_8))).get(0);
  }

  private static List<Path> folders(Path parent) throws IOException {
    try (Stream<Path> paths = Files.list(parent)) {
      return paths
          .filter(path -> Files.isDirectory(path) && !path.getFileName().toString().startsWith("."))
          .sorted()
          .toList();
    }
  }
}
