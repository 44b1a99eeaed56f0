package io.batchmill.model;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Reads a graph feed's options independently of the main code. Durations have the form "N ms". */
record ModelOptions(Map<String, ?> options) {
  boolean has(String key) {
    return options.containsKey(key);
  }

  boolean is(String key, String fallback, String value) {
    return (has(key) ? options.get(key).toString() : fallback).equals(value);
  }

  long number(String key, long fallback) {
    return has(key) ? Long.parseLong(options.get(key).toString()) : fallback;
  }

  long millis(String key) {
    return Long.parseLong(options.get(key).toString().replace(" ms", ""));
  }

  long windowStart(long tick) {
    return has("window") ? Math.floorDiv(tick, millis("window")) * millis("window") : 0;
  }

  long oldestKept(String relation, long windowStart) {
    String retention =
        declared(relation, "retention", Objects.toString(options.get("retention"), "forever"));
    return retention.equals("forever")
        ? Long.MIN_VALUE
        : windowStart - Long.parseLong(retention.replace(" ms", ""));
  }

  boolean nodesExpire() {
    Set<?> relations =
        has("relations") ? ((Map<?, ?>) options.get("relations")).keySet() : Set.of("");
    return relations.stream().anyMatch(name -> oldestKept(name.toString(), 0) != Long.MIN_VALUE);
  }

  boolean undirected() {
    return is("undirected", "false", "true");
  }

  boolean temporal() {
    return is("visibility", "window", "before-target");
  }

  boolean excludes(String how) {
    return is("exclude", is("visibility", "window", "window") ? "pair" : "id", how);
  }

  boolean hasEdgeField(String field) {
    return has("edge-fields") && ((List<?>) options.get("edge-fields")).contains(field);
  }

  int hops() {
    Object fanouts = options.get("fanouts");
    return fanouts == null
        ? 0
        : ((List<?>)
                (fanouts instanceof Map<?, ?> each ? each.values().iterator().next() : fanouts))
            .size();
  }

  /** Returns the same name for all relations that share a fanout. */
  String fanoutGroup(String relation) {
    return options.get("fanouts") instanceof Map ? relation : "";
  }

  int fanout(String group, int hop) {
    Object fanouts = options.get("fanouts");
    int fanout =
        (Integer)
            ((List<?>) (fanouts instanceof Map<?, ?> each ? each.get(group) : fanouts)).get(hop);
    return fanout < 0 ? Integer.MAX_VALUE : fanout;
  }

  String reverse(String relation) {
    return declared(relation, "reverse", null);
  }

  ModelGraph.Node src(Update update) {
    return new ModelGraph.Node(declared(update.relation(), "src", "node"), update.src());
  }

  ModelGraph.Node dst(Update update) {
    return new ModelGraph.Node(declared(update.relation(), "dst", "node"), update.dst());
  }

  private String declared(String relation, String key, String fallback) {
    Object value =
        has("relations")
            ? ((Map<?, ?>) ((Map<?, ?>) options.get("relations")).get(relation)).get(key)
            : null;
    return value == null ? fallback : value.toString();
  }
}
