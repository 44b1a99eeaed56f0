package io.batchmill.operators.graph;

import io.batchmill.PublicApi;
import io.batchmill.input.Fields;
import io.batchmill.input.TextFields;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** An add or a delete, for {@link GraphBatches}. Immutable. */
@PublicApi
public final class Edge {
  private final Map<String, String> fields;

  private Edge(Map<String, String> fields) {
    this.fields = fields;
  }

  /** Node ids are integers or, with {@code node-ids: dense}, anything whose text names the node. */
  public static Edge add(Object src, Object dst) {
    return new Edge(Map.of("src", src.toString(), "dst", dst.toString()));
  }

  public static Edge delete(Object src, Object dst) {
    return add(src, dst).with("op", "delete");
  }

  public Edge withRelation(String relation) {
    return with("relation", relation);
  }

  public Edge withId(long id) {
    return with("id", Long.toString(id));
  }

  public Edge withWeight(float weight) {
    return with("weight", Float.toString(weight));
  }

  /** Names the edge's split, for a feed that lists its splits by name. */
  public Edge withSplit(String split) {
    return with("split", split);
  }

  private Edge with(String field, String value) {
    Map<String, String> changed = new HashMap<>(fields);
    changed.put(field, value);
    return new Edge(changed);
  }

  int pairHash() {
    return Objects.hashCode(fields.get("src")) + Objects.hashCode(fields.get("dst"));
  }

  Fields fields() {
    return new TextFields(fields);
  }

  @Override
  public String toString() {
    return new TreeMap<>(fields).toString();
  }
}
