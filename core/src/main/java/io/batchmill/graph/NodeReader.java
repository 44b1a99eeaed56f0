package io.batchmill.graph;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.batchmill.block.RowBlockBuilder;
import io.batchmill.counts.Counts;
import io.batchmill.dictionary.IdSpace;
import io.batchmill.input.Fields;
import io.batchmill.input.Numbers;
import io.batchmill.input.Rejection;
import io.batchmill.input.Warning;
import io.batchmill.random.Seeds;
import org.jspecify.annotations.Nullable;

/** Reads the fields that name nodes, in any input of a graph feed. */
final class NodeReader {
  private final long[] typeKeys;
  private final boolean dense;
  private boolean sawFloatKey;

  /** A node of a record. It has a key if node ids are dense, and otherwise an id. */
  record Node(int type, long id, byte @Nullable [] key) {
    String quoted() {
      return Rejection.quote(key == null ? Long.toString(id) : new String(key, UTF_8));
    }

    /** Sets the column of the id or, for the dictionary to replace, that of the key. */
    void write(RowBlockBuilder block, int idColumn, int keyColumn, boolean addIfNew) {
      block.set(idColumn, id);
      if (key != null) {
        block.set(keyColumn, block.key(GraphIdSpaces.ofNodes(type), key, addIfNew));
      }
    }
  }

  NodeReader(GraphFeed feed) {
    long splitSeed = feed.settings().splitSeed();
    this.typeKeys =
        feed.graph().schema().nodeTypes().stream()
            .mapToLong(type -> Seeds.derive(splitSeed, type))
            .toArray();
    this.dense = feed.graph().numbersNodes();
  }

  Node read(Fields fields, String field, int type, Counts counts) throws Rejection {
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

  /** The hash that picks the split of a node. */
  long hash(Node node) {
    return node.key() != null
        ? Seeds.derive(typeKeys[node.type()], new String(node.key(), UTF_8))
        : Seeds.derive(typeKeys[node.type()], node.id());
  }

  /** It is the same for both directions, so that a reverse edge cannot leak a label. */
  long pairHash(Node src, Node dst) {
    long srcHash = hash(src);
    long dstHash = hash(dst);
    return Seeds.derive(Math.min(srcHash, dstHash), Math.max(srcHash, dstHash));
  }
}
