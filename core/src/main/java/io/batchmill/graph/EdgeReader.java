package io.batchmill.graph;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.batchmill.adjacency.EdgeField;
import io.batchmill.adjacency.EdgeUpdates;
import io.batchmill.block.RowBlock;
import io.batchmill.block.RowBlockBuilder;
import io.batchmill.counts.Counts;
import io.batchmill.dictionary.IdSpace;
import io.batchmill.feed.Feed;
import io.batchmill.feed.FeedSettings;
import io.batchmill.feed.Splits;
import io.batchmill.input.Fields;
import io.batchmill.input.Numbers;
import io.batchmill.input.Rejection;
import io.batchmill.input.Warning;
import io.batchmill.random.Seeds;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Checks a record, and makes it a row of {@link EdgeColumns}. */
final class EdgeReader implements Feed.RowReader {
  private static final byte[] DEFAULT_RELATION = GraphSchema.DEFAULT_RELATION.getBytes(UTF_8);
  private static final int RELATION_SPACE = 0;
  private static final int FIRST_NODE_SPACE = 1;

  private final GraphSettings graph;
  private final GraphSchema schema;
  private final Splits splits;
  private final long splitSeed;
  private final long[] typeKeys;
  private final Map<String, Integer> relationIds = new LinkedHashMap<>();
  private final boolean dense;
  private final boolean readsWeights;
  private final ByteBuffer idBytes = ByteBuffer.allocate(Long.BYTES);
  private boolean sawFloatKey;

  /** A node as the input names it: by its text if ids are dense, else by its id. */
  private record End(int type, long id, byte @Nullable [] text) {}

  EdgeReader(FeedSettings settings, GraphSettings graph) {
    this.graph = graph;
    this.schema = graph.schema();
    this.splits = settings.splits();
    this.splitSeed = settings.splitSeed();
    this.typeKeys =
        schema.nodeTypes().stream().mapToLong(type -> Seeds.derive(splitSeed, type)).toArray();
    this.dense = graph.nodeIds() == GraphSettings.NodeIds.DENSE;
    this.readsWeights =
        graph.strategy() == GraphSettings.Strategy.WEIGHTED
            || graph.edgeFields().contains(EdgeField.WEIGHT);
    for (int id = 0; id < schema.declared().size(); id++) {
      if (!schema.declared().get(id).derived()) {
        relationIds.put(schema.declared().get(id).name(), id);
      }
    }
  }

  @Override
  public boolean read(Fields fields, RowBlockBuilder block, Counts counts) throws Rejection {
    String name = fields.text("relation");
    int relation = relationIds.isEmpty() ? 0 : declaredRelation(name, fields);
    End src = end(fields, "src", schema.srcType(relation), counts);
    End dst = end(fields, "dst", schema.dstType(relation), counts);
    boolean adds = adds(fields.text("op"));
    String id = fields.text("id");
    block.set(EdgeColumns.ID, id == null ? block.position() : edgeId(id));
    block.set(
        EdgeColumns.WEIGHT,
        readsWeights && adds ? Float.floatToIntBits(weight(fields.text("weight"))) : 0);

    block.set(
        EdgeColumns.OPERATION,
        adds ? EdgeUpdates.ADD : id == null ? EdgeUpdates.DELETE : EdgeUpdates.DELETE_BY_ID);
    block.set(
        EdgeColumns.RELATION,
        relationIds.isEmpty()
            ? block.key(
                RELATION_SPACE,
                name == null ? DEFAULT_RELATION : IdSpace.key("relation", name),
                adds)
            : relation);
    block.set(EdgeColumns.SRC, src.id());
    block.set(EdgeColumns.DST, dst.id());
    if (graph.numbersNodes()) {
      block.set(EdgeColumns.SRC_ORDINAL, key(block, src, adds));
      block.set(EdgeColumns.DST_ORDINAL, key(block, dst, adds));
    }
    if (splits.names().size() > 1) {
      long one = hash(src);
      long other = hash(dst);
      block.set(
          RowBlock.SPLIT, splits.of(Seeds.derive(Math.min(one, other), Math.max(one, other))));
    }
    block.endRow();
    return true;
  }

  private int declaredRelation(@Nullable String name, Fields fields) throws Rejection {
    if (name == null && relationIds.size() == 1) {
      return relationIds.values().iterator().next();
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

  private End end(Fields fields, String field, int type, Counts counts) throws Rejection {
    if (dense) {
      String key = fields.required(field);
      if (!sawFloatKey && Numbers.isIntegerAsFloat(key)) {
        sawFloatKey = true;
        counts.warn(
            new Warning(
                "float-keys",
                ("'%s' is %s, and dense keys are text, so 1 and 1.0 are different nodes; save the"
                        + " ids as integers, or set node-ids: as-is")
                    .formatted(field, Rejection.quote(key))));
      }
      return new End(type, 0, IdSpace.key(field, key));
    }
    try {
      return new End(type, fields.integer(field), null);
    } catch (Rejection notAnInteger) {
      fields.required(field);
      throw new Rejection(notAnInteger.reason() + "; for ids that are text, set node-ids: dense");
    }
  }

  private static long edgeId(String id) throws Rejection {
    try {
      return Numbers.integer("id", id);
    } catch (Rejection e) {
      throw new Rejection(
          e.reason() + "; to ignore it, as for a UUID, set input.fields: {id: null}");
    }
  }

  private static boolean adds(@Nullable String op) throws Rejection {
    if (op == null || op.equalsIgnoreCase("add")) {
      return true;
    } else if (op.equalsIgnoreCase("delete")) {
      return false;
    }
    throw new Rejection("'op' is " + Rejection.quote(op) + "; make it add or delete");
  }

  private float weight(@Nullable String text) throws Rejection {
    if (text == null) {
      return 1;
    }
    float weight = Numbers.real("weight", text);
    if (graph.strategy() == GraphSettings.Strategy.WEIGHTED
        && (weight < 0 || !Float.isFinite(weight))) {
      throw new Rejection(
          "'weight' is "
              + Rejection.quote(text)
              + ", and strategy: weighted needs a finite number, 0 or more");
    }
    return weight;
  }

  private int key(RowBlockBuilder block, End end, boolean adds) {
    byte[] bytes = end.text() != null ? end.text() : idBytes.putLong(0, end.id()).array();
    return block.key(FIRST_NODE_SPACE + end.type(), bytes, adds);
  }

  private long hash(End end) {
    return end.text() != null
        ? Seeds.derive(typeKeys[end.type()], new String(end.text(), UTF_8))
        : Seeds.derive(typeKeys[end.type()], end.id());
  }
}
