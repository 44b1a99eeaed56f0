package io.batchmill.plan;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.batchmill.batch.Batch;
import io.batchmill.batch.DocumentWriter;
import io.batchmill.batch.Elements;
import io.batchmill.dictionary.Space;
import io.batchmill.feed.Feed;
import io.batchmill.window.Rows;
import io.batchmill.window.Windows;
import io.batchmill.wire.Wire;
import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWriter;
import java.util.Map;
import java.util.TreeMap;

/**
 * A batch that has its rows and its number, and is yet to be sampled and encoded.
 *
 * @param serial counts the batches of all splits together
 * @param key the root of the batch's randomness
 */
public record Ticket(long serial, String split, long step, int epoch, long key, Rows rows)
    implements Wire {
  /** The finished batch, with the metadata that all kinds have added to the given. */
  public Batch toBatch(
      Feed feed, Map<String, String> metadata, Map<String, ? extends Elements> tensors) {
    ObjectNode sizes = JsonNodeFactory.instance.objectNode();
    feed.spaces().stream()
        .filter(Space::isPublished)
        .forEach(space -> sizes.put(space.name(), rows.excerpt().size(space.name())));
    Windows windows = feed.settings().windows();
    Map<String, String> all = new TreeMap<>(metadata);
    all.put("format", "1");
    all.put("feed", feed.settings().name());
    all.put("kind", feed.kind());
    all.put("split", split);
    all.put("step", Long.toString(step));
    all.put("epoch", Integer.toString(epoch));
    all.put("window_start", Long.toString(windows.start(rows.tick())));
    all.put("window_end", Long.toString(windows.end(rows.tick())));
    all.put("pane", Long.toString(rows.tick() - windows.start(rows.tick())));
    all.put("dictionary_sizes", sizes.toString());
    return new Batch(split, step, DocumentWriter.write(all, tensors));
  }

  @Override
  public void write(WireWriter out) {
    out.putLong(serial).putText(split).putLong(step).putInt(epoch).putLong(key).put(rows);
  }

  public static Ticket read(WireReader in) {
    return new Ticket(
        in.getLong(), in.getText(), in.getLong(), in.getInt(), in.getLong(), Rows.read(in));
  }
}
