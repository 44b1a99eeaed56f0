package io.batchmill.cli.audit;

import io.batchmill.cli.audit.SimulatedJob.Row;
import io.batchmill.random.Seeds;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Seeded keys of a graph feed with tasks and features, and the rows of all its inputs. */
final class RandomTasks {
  private static final int ROWS = 240;
  private static final int NODES = 9;

  final Map<String, Object> keys = new TreeMap<>();

  /** Mostly in order of time. */
  final List<Row> rows = new ArrayList<>();

  private final Random random;
  private final String task;
  private final boolean temporal;
  private final boolean separate;
  private final boolean twoTypes;
  private final boolean hasNodeFeatures;
  private final boolean hasEdgeFeatures;
  private final boolean inFiles;
  private final int history;

  RandomTasks(long seed, boolean inFiles) {
    this.random = new Random(Seeds.scramble(seed));
    this.inFiles = inFiles;
    task = pick("link", "link", "link", "edge", "node");
    String visibility =
        pick("before-target", "before-target", "before-target", "window", "before-window");
    temporal = visibility.equals("before-target");
    separate = task.equals("node") || random.nextInt(3) > 0;
    twoTypes = random.nextBoolean();
    hasNodeFeatures = random.nextInt(4) > 0;
    hasEdgeFeatures = random.nextBoolean();
    history = temporal ? pick(0, 35, 60) : 0;
    keys.putAll(
        Map.of("task", task, "visibility", visibility, "history", history + " ms", "shards", 3));
    setGraphKeys();
    setTargetKeys();
    setSplits(
        visibility.equals("window")
            ? pick("none", "list", "shares")
            : pick("none", "list", "shares", "time"));
    keys.values().removeIf(Objects::isNull);
    for (int number = 1; number <= ROWS; number++) {
      rows.add(row(number));
    }
  }

  @SafeVarargs
  private <T> T pick(T... options) {
    return options[random.nextInt(options.length)];
  }

  private void setGraphKeys() {
    boolean whole =
        inFiles && !keys.get("visibility").equals("before-window") && random.nextInt(8) == 0;
    keys.put("window", whole ? "all" : "10 ms");
    keys.put("retention", whole ? null : pick(null, "25 ms", "70 ms"));
    keys.put("look-back", temporal ? pick(null, null, "33 ms") : null);
    keys.put("undirected", random.nextBoolean());
    keys.put("duplicates", temporal ? null : pick("keep", "keep", "last"));
    keys.put("node-ids", pick("as-is", "dense"));
    keys.put("fanouts", pick(List.of(-1), List.of(-1), List.of(3, 2)));
    keys.put("strategy", pick("uniform", "recent"));
    keys.put("batch-size", pick(1, 4, 16));
    keys.put(
        "edge-fields",
        Stream.of(pick("id", null), pick("time", null), hasEdgeFeatures ? "features" : null)
            .filter(Objects::nonNull)
            .toList());
    if (twoTypes) {
      keys.put(
          "relations",
          new TreeMap<>(
              Map.of(
                  "rates", Map.of("src", "user", "dst", "item", "reverse", "rated"),
                  "tag",
                      Map.of(
                          "src",
                          pick("user", "item"),
                          "dst",
                          "item",
                          "targets",
                          false,
                          "retention",
                          whole ? "forever" : pick("forever", "45 ms")))));
    }
    if (hasNodeFeatures) {
      keys.put(
          "node-features",
          twoTypes ? Map.of("user", Map.of(), "item", Map.of()) : Map.of("node", Map.of()));
      keys.put("feature-delivery", pick("inline", "mirror"));
    }
  }

  private void setTargetKeys() {
    Map<String, Object> targets = new HashMap<>();
    boolean labelled = !separate || random.nextInt(10) > 0;
    targets.putAll(task.equals("node") && twoTypes ? Map.of("node-type", "item") : Map.of());
    targets.putAll(labelled ? Map.of() : Map.of("fields", Collections.singletonMap("label", null)));
    keys.put("targets", separate ? targets : null);
    keys.put("exclude", pick(null, null, "id", "pair", "none"));
    keys.put("epochs", pick(1, 1, 2));
    keys.put("train-from", pick(null, null, 40));
    if (task.equals("link")) {
      String strategy =
          temporal ? pick("uniform", "popular", "historical") : pick("uniform", "popular");
      keys.put("negative-strategy", strategy);
      keys.put(
          "negative-check",
          temporal && !strategy.equals("historical") ? pick("ever", "same-time") : null);
      keys.put(
          "share-source",
          temporal
              && keys.get("exclude") != null
              && !keys.get("exclude").equals("pair")
              && random.nextBoolean());
    } else if (random.nextInt(4) == 0) {
      keys.put("label-type", "number");
    } else {
      keys.put("label-ids", pick("dense", "as-is"));
      keys.put("balance", labelled ? pick("off", "oversample", "undersample") : null);
    }
  }

  private void setSplits(String by) {
    switch (by) {
      case "list" -> keys.put("splits", List.of("train", "val"));
      case "shares" -> keys.put("splits", Map.of("train", 0.7, "val", 0.3));
      case "time" -> keys.put("split-times", Map.of("val", 150));
      default -> {}
    }
    if (task.equals("link")) {
      keys.put("negatives", by.equals("none") ? pick(2, 6) : Map.of("train", 2, "val", 12));
    }
  }

  private Row row(int number) {
    Map<String, Object> values = new TreeMap<>();
    int time =
        Math.max(0, number - number % 2 - (random.nextInt(10) == 0 ? random.nextInt(90) : 0));
    values.put("time", time);
    values.put("split", random.nextInt(6) == 0 ? "val" : "train");
    values.put(
        "features",
        random.nextInt(40) == 0 && number > 60 ? List.of(number) : List.of(number, -0.5));
    int kind = random.nextInt(10);
    if (kind < 3 && hasNodeFeatures) {
      return features(values, number);
    }
    values.put("src", random.nextInt(NODES));
    values.put("dst", random.nextInt(NODES + number / 60));
    values.put("id", pick(null, number, number));
    values.put("label", task.equals("link") ? pick(null, 1, 1, 0) : pick(0, 1, 1, 2));
    boolean isTarget = kind >= 7 && separate;
    boolean isDelete = !isTarget && random.nextInt(5) == 0;
    values.put("relation", twoTypes ? pick("rates", "rates", isTarget ? null : "tag") : null);
    List<Row> edges =
        rows.stream()
            .filter(row -> row.input().equals("input") && !"tag".equals(row.text("relation")))
            .toList();
    if ((isTarget || isDelete) && !edges.isEmpty() && random.nextInt(3) > 0) {
      Row edge = edges.get(edges.size() - 1 - random.nextInt(Math.min(15, edges.size())));
      Stream.of("src", pick("dst", "dst", "src"), "id", "relation")
          .forEach(field -> values.put(field, edge.values().get(field)));
    }
    if (isTarget) {
      values.put("node", random.nextInt(NODES + 2));
      values.put(
          "as-of",
          temporal
              ? pick(
                  null,
                  time,
                  time - random.nextInt(history + 15),
                  time - random.nextInt(history + 15))
              : null);
    } else {
      values.put("op", isDelete ? "delete" : null);
      values.put(
          "label", pick(values.get("label"), values.get("label"), values.get("label"), null));
    }
    if ((isTarget || "tag".equals(values.get("relation"))) && random.nextBoolean()) {
      values.remove("features");
    }
    values.values().removeIf(Objects::isNull);
    return new Row(isTarget ? "targets" : "input", values);
  }

  private Row features(Map<String, Object> values, int number) {
    values.put("node", random.nextInt(NODES + 5));
    if (random.nextInt(6) == 0) {
      values.put("op", "delete");
    } else if (inFiles && number < 20) {
      values.remove("time");
    }
    return new Row("node-features." + (twoTypes ? pick("user", "item") : "node"), values);
  }
}
