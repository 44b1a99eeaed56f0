package io.batchmill.graph;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.batchmill.block.RowBlockBuilder;
import io.batchmill.dictionary.IdSpace;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the field {@code relation} of an edge or of a target. */
final class RelationReader {
  private static final byte[] DEFAULT_RELATION = GraphSchema.DEFAULT_RELATION.getBytes(UTF_8);

  private final GraphSchema schema;
  private final Map<String, Integer> relationIds = new LinkedHashMap<>();

  /** The relation of a row that names none, if only one is possible; else null. */
  private final @Nullable Integer onlyRelation;

  /** A declared relation's id, or 0 and the key of one that the dictionary numbers. */
  record Relation(int id, byte @Nullable [] key) {
    boolean isDefault() {
      return Arrays.equals(key, DEFAULT_RELATION);
    }

    void write(RowBlockBuilder block, boolean addIfNew) {
      block.set(
          EdgeColumns.RELATION,
          key == null ? id : block.key(GraphIdSpaces.RELATIONS, key, addIfNew));
    }
  }

  RelationReader(GraphSchema schema, boolean ofTargets) {
    this.schema = schema;
    for (int id = 0; id < schema.declared().size(); id++) {
      if (!schema.declared().get(id).derived()) {
        relationIds.put(schema.declared().get(id).name(), id);
      }
    }
    List<Integer> possible =
        relationIds.values().stream().filter(id -> !ofTargets || !schema.isContext(id)).toList();
    this.onlyRelation = possible.size() == 1 ? possible.get(0) : null;
  }

  Relation read(Fields fields) throws Rejection {
    String name = fields.text("relation");
    return relationIds.isEmpty()
        ? new Relation(0, name == null ? DEFAULT_RELATION : IdSpace.key("relation", name))
        : new Relation(declaredRelation(name, fields), null);
  }

  private int declaredRelation(@Nullable String name, Fields fields) throws Rejection {
    if (name == null && onlyRelation != null) {
      return onlyRelation;
    }
    Integer id = relationIds.get(name == null ? GraphSchema.DEFAULT_RELATION : name);
    if (id != null) {
      return id;
    } else if (name == null) {
      throw fields.missing("relation");
    }
    for (GraphSchema.Relation relation : schema.declared()) {
      if (relation.name().equals(name)) {
        throw new Rejection(
            "the relation "
                + Rejection.quote(name)
                + " is made from "
                + Rejection.quote(schema.declared().get(relation.reverse()).name())
                + "; send the edge as that, with src and dst swapped");
      }
    }
    throw new Rejection(
        "the relation "
            + Rejection.quote(name)
            + " is not declared; add it to relations, or use one of "
            + Rejection.quote(String.join(", ", relationIds.keySet())));
  }
}
