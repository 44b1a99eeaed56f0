package io.batchmill.graph;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.batchmill.adjacency.EdgeField;
import io.batchmill.adjacency.EdgeUpdates;
import io.batchmill.block.RowBlock;
import io.batchmill.block.RowBlockBuilder;
import io.batchmill.counts.Counts;
import io.batchmill.dictionary.IdSpace;
import io.batchmill.feed.Feed;
import io.batchmill.feed.FeedSettings;
import io.batchmill.feed.SplitOverlap;
import io.batchmill.feed.Splits;
import io.batchmill.input.Fields;
import io.batchmill.input.Numbers;
import io.batchmill.input.Rejection;
import io.batchmill.input.Warning;
import io.batchmill.random.Seeds;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Validates an edge record and writes it as a row of {@link EdgeColumns}. */
final class EdgeReader implements Feed.RowReader {
  private static final byte[] DEFAULT_RELATION = GraphSchema.DEFAULT_RELATION.getBytes(UTF_8);
  private static final int RELATION_SPACE = 0;
  private static final int FIRST_NODE_SPACE = 1;

  private final GraphSettings graph;
  private final GraphSchema schema;
  private final Splits splits;
  private final SplitOverlap overlap;
  private final long splitSeed;
  private final long[] typeKeys;
  private final Map<String, Integer> relationIds = new LinkedHashMap<>();
  private final boolean dense;
  private final boolean readsWeights;
  private boolean sawFloatKey;

  /** An edge's source or destination. It has a key if node ids are dense, and otherwise an id. */
  private record Node(int type, long id, byte @Nullable [] key) {
    String quoted() {
      return Rejection.quote(key == null ? Long.toString(id) : new String(key, UTF_8));
    }
  }

  EdgeReader(FeedSettings settings, GraphSettings graph) {
    this.graph = graph;
    this.schema = graph.schema();
    this.splits = settings.splits();
    this.overlap = new SplitOverlap(splits);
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
    Node src = node(fields, "src", schema.srcType(relation), counts);
    Node dst = node(fields, "dst", schema.dstType(relation), counts);
    boolean isAdd = isAdd(fields.text("op"));
    OptionalLong id = edgeId(fields);
    block.set(EdgeColumns.ID, id.orElse(block.position()));
    block.set(EdgeColumns.WEIGHT, readsWeights && isAdd ? Float.floatToIntBits(weight(fields)) : 0);
    block.set(RowBlock.SPLIT, split(fields, src, dst, isAdd, counts));

    block.set(
        EdgeColumns.OPERATION,
        isAdd ? EdgeUpdates.ADD : id.isPresent() ? EdgeUpdates.DELETE_BY_ID : EdgeUpdates.DELETE);
    block.set(
        EdgeColumns.RELATION,
        relationIds.isEmpty()
            ? block.key(
                RELATION_SPACE,
                name == null ? DEFAULT_RELATION : IdSpace.key("relation", name),
                isAdd)
            : relation);
    block.set(EdgeColumns.SRC, src.id());
    block.set(EdgeColumns.DST, dst.id());
    if (dense) {
      block.set(EdgeColumns.SRC_KEY, dictionaryIndex(block, src, isAdd));
      block.set(EdgeColumns.DST_KEY, dictionaryIndex(block, dst, isAdd));
    }
    block.endRow();
    return true;
  }

  private int split(Fields fields, Node src, Node dst, boolean isAdd, Counts counts)
      throws Rejection {
    if (!splits.areNamedByRows()) {
      return splits.names().size() == 1 ? 0 : splits.of(pairHash(src, dst));
    } else if (!isAdd) {
      // A delete holds for all splits, and those of the training split reach held-out edges too.
      return splits.train();
    }
    int split = splits.namedBy(fields);
    overlap.add(
        pairHash(src, dst),
        split,
        counts,
        () -> "the pair of " + src.quoted() + " and " + dst.quoted());
    return split;
  }

  /** It is the same for both directions, so that a reverse edge cannot leak a label. */
  private long pairHash(Node src, Node dst) {
    long srcHash = hash(src);
    long dstHash = hash(dst);
    return Seeds.derive(Math.min(srcHash, dstHash), Math.max(srcHash, dstHash));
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

  private Node node(Fields fields, String field, int type, Counts counts) throws Rejection {
    if (dense) {
      byte[] key = fields.key(field);
      if (!sawFloatKey && Numbers.isIntegerAsFloat(key)) {
        sawFloatKey = true;
        counts.warn(
            new Warning(
                "float-keys",
                ("'%s' is %s, and dense keys are text, so 1 and 1.0 are different nodes; save the"
                        + " ids as integers, or set node-ids: as-is")
                    .formatted(field, Rejection.quote(new String(key, UTF_8)))));
      }
      IdSpace.checkKeyLength(field, key.length);
      return new Node(type, 0, key);
    }
    try {
      return new Node(type, fields.integer(field), null);
    } catch (Rejection notAnInteger) {
      // A field that is absent or nested keeps its own reason, without the advice below.
      fields.required(field);
      throw new Rejection(notAnInteger.reason() + "; for ids that are text, set node-ids: dense");
    }
  }

  private static OptionalLong edgeId(Fields fields) throws Rejection {
    try {
      return fields.optionalInteger("id");
    } catch (Rejection e) {
      // A nested value keeps its own reason, without the advice below.
      fields.required("id");
      throw new Rejection(
          e.reason() + "; to ignore it, as for a UUID, set input.fields: {id: null}");
    }
  }

  private static boolean isAdd(@Nullable String op) throws Rejection {
    if (op == null || op.equalsIgnoreCase("add")) {
      return true;
    } else if (op.equalsIgnoreCase("delete")) {
      return false;
    }
    throw new Rejection("'op' is " + Rejection.quote(op) + "; make it add or delete");
  }

  private float weight(Fields fields) throws Rejection {
    float weight = fields.real("weight", 1);
    if (graph.strategy() == GraphSettings.Strategy.WEIGHTED
        && (weight < 0 || !Float.isFinite(weight))) {
      throw new Rejection(
          "'weight' is "
              + Rejection.quote(fields.required("weight"))
              + ", and strategy: weighted needs a finite number, 0 or more");
    }
    return weight;
  }

  private static int dictionaryIndex(RowBlockBuilder block, Node node, boolean isAdd) {
    return block.key(FIRST_NODE_SPACE + node.type(), requireNonNull(node.key()), isAdd);
  }

  private long hash(Node node) {
    return node.key() != null
        ? Seeds.derive(typeKeys[node.type()], new String(node.key(), UTF_8))
        : Seeds.derive(typeKeys[node.type()], node.id());
  }
}
