package io.batchmill.graph;

import io.batchmill.input.Fields;
import io.batchmill.random.Seeds;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** A seeded job with features, tasks and labels that come late, and the rows of all its inputs. */
final class TaskHistory {
  static final int WINDOW = 10;
  static final long FOREVER = Long.MAX_VALUE / 4;
  private static final int NODES = 9;
  private static final int END = 240;

  /** What a row is. */
  enum Kind {
    ADD,
    DELETE,
    FEATURES,
    CLEAR,
    TARGET
  }

  /**
   * One row. Nodes of the second type have ids from 100 here, and 100 less in the input.
   *
   * @param id null if the row gives none
   * @param asOf null if the row gives none
   */
  record Row(
      int number,
      Kind kind,
      long tick,
      long time,
      String relation,
      long src,
      long dst,
      Long id,
      Long asOf,
      int label,
      String split)
      implements Fields {
    long moment() {
      return asOf == null ? time : asOf;
    }

    @Override
    public String text(String field) {
      Object value =
          switch (field) {
            case "src", "node" -> src % 100;
            case "dst" -> dst % 100;
            case "relation" -> relation;
            case "op" -> kind == Kind.DELETE || kind == Kind.CLEAR ? "delete" : null;
            case "id" -> id;
            case "as-of" -> asOf;
            case "label" -> label;
            case "split" -> split;
            case "weight" -> 1 + number % 5;
            default -> null;
          };
      return value == null ? null : value.toString();
    }

    @Override
    public List<String> list(String field) {
      return relation.equals("tag")
          ? null
          : IntStream.range(0, features().length).mapToObj(i -> "" + features()[i]).toList();
    }

    float[] features() {
      return relation.equals("tag")
          ? new float[2]
          : kind == Kind.FEATURES && src >= 100
              ? new float[] {number, -1, 0.5f}
              : new float[] {number, -number};
    }
  }

  final Map<String, Object> keys = new HashMap<>();

  /** In the order in which they take effect. */
  final List<Row> rows = new ArrayList<>();

  final String task;
  final String visibility;
  final String splitBy;
  final String strategy;
  final boolean separate;
  final boolean twoTypes;
  final boolean undirected;
  final boolean sameTime;
  final boolean sharesSources;
  final long history;
  final long retention;
  final long lookBack;

  /** Null if the job leaves it to the default. */
  final String exclude;

  private final Random random;

  TaskHistory(long seed) {
    random = new Random(Seeds.scramble(seed));
    task = pick("link", "link", "link", "edge", "node");
    visibility = pick("before-target", "before-target", "before-target", "window", "before-window");
    separate = task.equals("node") || random.nextInt(3) > 0;
    twoTypes = random.nextBoolean();
    undirected = !twoTypes && random.nextBoolean();
    history = isTemporal() && separate ? pick(0, 35, 60) : 0;
    retention = pick(FOREVER, 25L, 70L);
    lookBack = isTemporal() ? pick(FOREVER, FOREVER, 33L) : FOREVER;
    splitBy = visibility.equals("window") ? pick("none", "list") : pick("none", "list", "time");
    exclude = pick(null, null, "id", "pair", "none");
    strategy = isTemporal() ? pick("uniform", "popular", "historical") : pick("uniform", "popular");
    sameTime = strategy.equals("historical") || (isTemporal() && random.nextBoolean());
    sharesSources =
        isTemporal()
            && task.equals("link")
            && ("id".equals(exclude) || "none".equals(exclude))
            && random.nextBoolean();
    setKeys();
    for (int number = 1; number <= 260; number++) {
      rows.add(row(number));
    }
    rows.sort(Comparator.comparingLong(Row::tick).thenComparingLong(Row::time));
  }

  boolean isTemporal() {
    return visibility.equals("before-target");
  }

  @SafeVarargs
  private <T> T pick(T... options) {
    return options[random.nextInt(options.length)];
  }

  private void setKeys() {
    keys.putAll(
        Map.of(
            "window",
            WINDOW + " ms",
            "task",
            task,
            "visibility",
            visibility,
            "undirected",
            undirected,
            "fanouts",
            List.of(-1, -1),
            "batch-size",
            3,
            "shards",
            5,
            "edge-fields",
            List.of("id", "features"),
            "strategy",
            pick("uniform", "recent", "weighted")));
    keys.put(
        "node-features",
        twoTypes ? Map.of("user", Map.of(), "item", Map.of()) : Map.of("node", Map.of()));
    keys.put(
        "relations",
        twoTypes
            ? new TreeMap<>(
                Map.of(
                    "rates",
                    Map.of("src", "user", "dst", "item", "reverse", "rated"),
                    "tag",
                    Map.of("src", "item", "dst", "item", "targets", false, "retention", "forever")))
            : "discovered");
    keys.put(
        "targets",
        !separate
            ? null
            : task.equals("node") && twoTypes ? Map.of("node-type", "user") : Map.of());
    keys.put("exclude", exclude);
    keys.put("retention", retention == FOREVER ? null : retention + " ms");
    keys.put("look-back", lookBack == FOREVER ? null : lookBack + " ms");
    keys.put("history", history + " ms");
    keys.put("share-source", sharesSources);
    keys.put("splits", splitBy.equals("list") ? List.of("train", "val") : null);
    keys.put("split-times", splitBy.equals("time") ? Map.of("val", 150) : null);
    if (task.equals("link")) {
      keys.put("negatives", splitBy.equals("none") ? 2 : Map.of("train", 2, "val", 20));
      keys.put("negative-strategy", strategy);
      keys.put("negative-check", sameTime ? "same-time" : "ever");
    } else {
      keys.put("label-ids", "as-is");
    }
  }

  private Row row(int number) {
    long time = random.nextInt(END);
    Kind kind =
        pick(
            Kind.ADD,
            Kind.ADD,
            Kind.ADD,
            Kind.ADD,
            Kind.DELETE,
            Kind.FEATURES,
            Kind.FEATURES,
            pick(Kind.FEATURES, Kind.CLEAR),
            separate ? Kind.TARGET : Kind.ADD,
            separate ? Kind.TARGET : Kind.DELETE);
    boolean mayBeLate = kind != Kind.TARGET && (separate || kind != Kind.ADD || !isTemporal());
    long tick =
        time
            - time % WINDOW
            + (mayBeLate && random.nextInt(8) == 0 ? WINDOW * random.nextInt(9) : 0)
            + pick(0, 0, 0, 1);
    boolean isOfEdge = kind == Kind.ADD || kind == Kind.DELETE;
    String relation = !twoTypes ? "edge" : isOfEdge && random.nextInt(5) == 0 ? "tag" : "rates";
    boolean isOfItem =
        relation.equals("tag")
            || (twoTypes && !isOfEdge && kind != Kind.TARGET && random.nextBoolean());
    long src = random.nextInt(NODES) + (isOfItem ? 100L : 0L);
    long dst = random.nextInt(NODES) + (twoTypes ? 100L : 0L);
    Long id = kind == Kind.DELETE ? null : Long.valueOf(number);
    List<Row> adds =
        rows.stream().filter(row -> row.kind == Kind.ADD && row.relation.equals(relation)).toList();
    if ((kind == Kind.TARGET || kind == Kind.DELETE) && !adds.isEmpty() && random.nextBoolean()) {
      Row add = adds.get(random.nextInt(adds.size()));
      boolean isTaken =
          rows.stream().anyMatch(row -> row.kind == Kind.TARGET && row.id.equals(add.id));
      // Some targets have the id of an edge with other ends, which must not hide it.
      src = add.src;
      dst = random.nextInt(4) == 0 ? dst : add.dst;
      id = isTaken ? id : add.id;
    }
    Long asOf =
        kind == Kind.TARGET && isTemporal() && random.nextInt(4) > 0
            ? Long.valueOf(time - random.nextInt((int) history + 15))
            : null;
    int label = task.equals("link") ? pick(1, 1, 1, separate ? 0 : 1) : random.nextInt(3);
    return new Row(
        number,
        kind,
        tick,
        time,
        relation,
        src,
        dst,
        id,
        asOf,
        label,
        pick("train", "train", "train", "train", "train", "val"));
  }

  /** The index of a row's input. */
  int inputOf(Row row) {
    return switch (row.kind) {
      case ADD, DELETE -> 0;
      case FEATURES, CLEAR -> row.src < 100 ? 1 : 2;
      case TARGET -> twoTypes ? 3 : 2;
    };
  }
}
