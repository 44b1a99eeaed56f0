package io.batchmill.batch;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.batchmill.PublicApi;
import io.batchmill.wire.StoredFormat;
import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import io.batchmill.wire.WireWriter;

/**
 * A record that a feed puts out beside its batches: a dictionary entry, a rejected record, the
 * summary or a node's features.
 *
 * @param key names a dictionary entry or a node, for a compacted topic; empty otherwise
 * @param json one JSON object on one line
 */
@PublicApi
public record Note(Kind kind, String key, String json) implements WireWritable {
  /** A rejected record is cut off after this many characters. */
  public static final int LONGEST_RECORD = 100_000;

  /** What a note holds, which decides its topic or file. */
  public enum Kind {
    DICTIONARY,
    REJECTED,
    SUMMARY,
    /** A change of a node's features, only with {@code feature-delivery: mirror}. */
    FEATURES
  }

  public static Note rejected(String position, String reason, String record) {
    ObjectNode json =
        JsonNodeFactory.instance
            .objectNode()
            .put("position", position)
            .put("reason", reason)
            .put("record", record.substring(0, Math.min(record.length(), LONGEST_RECORD)));
    if (record.length() > LONGEST_RECORD) {
      json.put("truncated", true);
    }
    return new Note(Kind.REJECTED, "", json.toString());
  }

  /** Bytes for a job's own state, which {@link WireReader#ofStored} opens. */
  public byte[] toStored() {
    return new StoredFormat("note", 1).write(this);
  }

  @Override
  public void write(WireWriter out) {
    out.putText(kind.name()).putText(key).putText(json);
  }

  public static Note read(WireReader in) {
    return new Note(Kind.valueOf(in.getText()), in.getText(), in.getText());
  }
}
