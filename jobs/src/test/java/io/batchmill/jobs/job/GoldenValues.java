package io.batchmill.jobs.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.batchmill.batch.Safetensors;
import io.batchmill.batch.Tensor;
import io.batchmill.testing.TestJob;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Compares outputs with a committed file of {@code key = value} lines. */
final class GoldenValues {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int LONGEST_LIST = 200;

  private final Path file;
  private final Map<String, String> golden = new TreeMap<>();
  private final Map<String, String> values = new TreeMap<>();

  GoldenValues(Path file) throws IOException {
    this.file = file;
    for (String line : Files.readAllLines(file)) {
      if (!line.isBlank() && !line.startsWith("#")) {
        String[] keyAndValue = line.split(" = ", 2);
        golden.put(keyAndValue[0], keyAndValue[1]);
      }
    }
  }

  /** Adds what may never change of an output folder: each split's order, and the ids. */
  void addFixed(Path output) throws IOException {
    for (Path split : folders(output)) {
      addOrder(output.getFileName() + " " + split.getFileName(), TestJob.batches(split));
    }
    addIds("" + output.getFileName(), TestJob.jsonLines(output.resolve("dictionary.jsonl")));
  }

  /** Adds all of an output folder but the wording of its rejections. */
  void addWhole(Path output) throws IOException {
    String feed = "" + output.getFileName();
    addBatches(
        feed, folders(output).stream().flatMap(split -> TestJob.batches(split).stream()).toList());
    values.put(
        feed + " dictionary", digest(Files.readAllLines(output.resolve("dictionary.jsonl"))));
    addList(
        feed + " rejected",
        TestJob.jsonLines(output.resolve("rejected.jsonl")).stream()
            .map(rejection -> rejection.get("position").asText())
            .sorted()
            .toList());
    ObjectNode counts = (ObjectNode) JSON.readTree(output.resolve("summary.json").toFile());
    String known = golden.get(feed + " counts");
    if (known != null) {
      // A release may add counts.
      counts.retain(JSON.readTree(known).propertyStream().map(Map.Entry::getKey).toList());
    }
    values.put(feed + " counts", counts.toString());
  }

  void addOrder(String split, List<byte[]> batches) {
    addList(split, BatchRows.of(TestJob.parsed(batches)));
  }

  void addIds(String feed, List<JsonNode> dictionary) {
    Map<String, List<String>> spaces = new TreeMap<>();
    for (JsonNode entry : dictionary) {
      spaces
          .computeIfAbsent(entry.get("space").asText(), unused -> new ArrayList<>())
          .add(entry.get("key").asText() + "=" + entry.get("id"));
    }
    spaces.forEach((space, entries) -> addList(feed + " ids of " + space, entries));
  }

  void addBatches(String output, List<byte[]> batches) {
    values.put(
        output + " batches",
        digest(TestJob.digests(batches.stream().map(GoldenValues::withoutNewTensors).toList())));
  }

  /**
   * A tensor that the first release lacked is left out, so that its digests still hold for the
   * rest.
   */
  private static byte[] withoutNewTensors(byte[] bytes) {
    Safetensors batch = Safetensors.parse(bytes);
    Map<String, Tensor> tensors = new HashMap<>(batch.tensors());
    return tensors.remove("target_id") == null
        ? bytes
        : new Safetensors(batch.metadata(), tensors).toBytes();
  }

  /** A long list is cut short, and a digest stands for the whole. */
  private void addList(String key, List<String> items) {
    if (items.size() > LONGEST_LIST) {
      String first = String.join(" ", items.subList(0, 10));
      values.put(key, "%s ... %s in all, %s".formatted(first, items.size(), digest(items)));
    } else {
      values.put(key, items.isEmpty() ? "none" : String.join(" ", items));
    }
  }

  /** Fails with the new lines. The file's heading says whether they may replace the old. */
  void assertUnchanged() {
    String changed =
        values.entrySet().stream()
            .filter(value -> !value.getValue().equals(golden.get(value.getKey())))
            .map(value -> value.getKey() + " = " + value.getValue() + "\n")
            .collect(joining());
    assertThat(changed)
        .withFailMessage(() -> "Read the heading of " + file + ". These lines differ:\n" + changed)
        .isEmpty();
    assertThat(values.keySet()).as("the keys of %s", file).containsAll(golden.keySet());
  }

  private static String digest(List<String> lines) {
    return TestJob.digests(List.of(String.join("\n", lines).getBytes(UTF_8))).get(0);
  }

  static List<Path> folders(Path parent) throws IOException {
    try (Stream<Path> paths = Files.list(parent)) {
      return paths
          .filter(path -> Files.isDirectory(path) && !path.getFileName().toString().startsWith("."))
          .sorted()
          .toList();
    }
  }
}
