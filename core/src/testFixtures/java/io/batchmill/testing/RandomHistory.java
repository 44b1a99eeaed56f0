package io.batchmill.testing;

import static java.util.Objects.requireNonNullElse;

import io.batchmill.input.Fields;
import io.batchmill.input.TextFields;
import io.batchmill.model.Update;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Random settings for a graph feed, and a random history of updates on a few nodes. */
public final class RandomHistory {
  static final long WINDOW = 10;

  public final Map<String, Object> keys = new TreeMap<>();
  public final List<Update> updates = new ArrayList<>();
  private final SplittableRandom random;
  private final List<String> relations;

  public RandomHistory(long seed) {
    random = new SplittableRandom(seed);
    relations = any(List.of(List.of("edge"), List.of("a", "b", "c")));
    chooseKeys(seed);
    chooseUpdates();
  }

  private void chooseKeys(long seed) {
    keys.putAll(
        Map.of(
            "seed", seed, "window", WINDOW + " ms", "batch-size", any(List.of(1, 2, 5, 16, 100))));
    List<String> all = new ArrayList<>(relations);
    if (random.nextBoolean()) {
      Map<String, Object> declared = new TreeMap<>();
      for (String relation : relations) {
        Map<String, String> ends =
            new TreeMap<>(
                Map.of("src", any(List.of("user", "item")), "dst", any(List.of("user", "item"))));
        if (random.nextBoolean()) {
          ends.put("reverse", "rev-" + relation);
          all.add("rev-" + relation);
        }
        if (random.nextInt(5) == 0) {
          ends.put("retention", any(List.of("forever", "0 ms", "25 ms")));
        }
        declared.put(relation, ends);
      }
      keys.put("relations", declared);
    }
    int hops = random.nextInt(4);
    Supplier<List<Integer>> fanouts =
        () -> Stream.generate(() -> any(List.of(-1, 0, 1, 2, 2, 3, 70))).limit(hops).toList();
    Map<String, Object> perRelation = new TreeMap<>();
    all.forEach(relation -> perRelation.put(relation, fanouts.get()));
    keys.put("fanouts", random.nextInt(3) == 0 ? perRelation : fanouts.get());
    maybe("undirected", true);
    maybe("node-ids", "dense");
    maybe("exclude", "pair", "id", "none");
    maybe("negatives", 1, 3);
    maybe("strategy", "weighted", "recent");
    maybe("visibility", "before-window", "before-target");
    if (!"before-target".equals(keys.get("visibility"))) {
      maybe("duplicates", "last", "sum");
    }
    maybe("retention", "0 ms", "15 ms", "40 ms");
    maybe("train-from", -15, 25);
    maybe("edge-fields", List.of("id", "weight", "time"), List.of("id"), List.of("weight"));
    maybe("splits", Map.of("train", 0.6, "val", 0.2, "test", 0.2));
    maybe("epochs", 2);
    maybe("remainder", "drop");
    maybe("shuffle", false);
  }

  private void chooseUpdates() {
    int nodes = any(List.of(2, 5, 12, 40));
    long spread = any(List.of(1L, -7L, Long.MAX_VALUE / 19));
    int maxPerTick = any(List.of(3, 20, 60, 300));
    double deletes = any(List.of(0.0, 0.15, 0.5));
    // With late rows or panes the model can only bound the number of negatives, so some histories
    // have neither.
    boolean inOrder = random.nextInt(3) == 0;
    boolean idsRepeat = random.nextInt(4) == 0;
    long tick = -3 * WINDOW;
    for (int left = random.nextInt(1, maxPerTick > 100 ? 5 : 14); left > 0; left--) {
      long start = Math.floorDiv(tick, WINDOW) * WINDOW;
      for (int count = random.nextInt(1, maxPerTick); count > 0; count--) {
        long time =
            start
                + random.nextLong(WINDOW)
                - (!inOrder && random.nextInt(10) == 0 ? random.nextLong(5 * WINDOW) : 0);
        long line = updates.size() + 1L;
        if (!updates.isEmpty() && random.nextDouble() < deletes) {
          Update old = any(updates);
          boolean swap = random.nextInt(5) == 0;
          Long id = random.nextBoolean() ? null : (Long) requireNonNullElse(old.id(), old.line());
          updates.add(
              new Update(
                  tick,
                  time,
                  line,
                  old.relation(),
                  swap ? old.dst() : old.src(),
                  swap ? old.src() : old.dst(),
                  true,
                  id,
                  1));
        } else {
          updates.add(
              new Update(
                  tick,
                  time,
                  line,
                  any(relations),
                  "" + spread * random.nextInt(nodes),
                  "" + spread * random.nextInt(1 + random.nextInt(nodes)),
                  false,
                  random.nextBoolean() ? null : idsRepeat ? -line % 5 : -line,
                  any(List.of(0f, 0.1f, 1f, 2.5f))));
        }
      }
      boolean nextPane = !inOrder && random.nextInt(4) == 0 && tick + 1 < start + WINDOW;
      tick = nextPane ? tick + 1 : start + WINDOW * random.nextInt(1, 3);
    }
  }

  public static Fields fields(Update update) {
    return new TextFields(record(update));
  }

  /** Returns an update's input fields, without its time. */
  public static Map<String, String> record(Update update) {
    Map<String, String> fields =
        new HashMap<>(
            Map.of(
                "src",
                update.src(),
                "dst",
                update.dst(),
                "relation",
                update.relation(),
                "weight",
                "" + update.weight(),
                "op",
                update.delete() ? "delete" : "add"));
    if (update.id() != null) {
      fields.put("id", "" + update.id());
    }
    return fields;
  }

  private void maybe(String key, Object... values) {
    if (random.nextInt(5) < 2) {
      keys.put(key, any(List.of(values)));
    }
  }

  private <T> T any(List<T> values) {
    return values.get(random.nextInt(values.size()));
  }
}
