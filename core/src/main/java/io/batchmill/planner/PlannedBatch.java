package io.batchmill.planner;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.batchmill.batch.Batch;
import io.batchmill.batch.SafetensorsWriter;
import io.batchmill.batch.WritableTensor;
import io.batchmill.block.RowBlock;
import io.batchmill.dictionary.IdSpace;
import io.batchmill.feed.Feed;
import io.batchmill.window.Windows;
import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import io.batchmill.wire.WireWriter;
import java.util.Map;
import java.util.TreeMap;

/**
 * A batch that has its rows and its number, and is yet to be sampled and encoded.
 *
 * @param sequenceNumber counts the batches of all splits together
 * @param seed the root of the batch's randomness
 */
public record PlannedBatch(
    long sequenceNumber, String split, long step, int epoch, long seed, RowBlock rows)
    implements WireWritable {
  /**
   * Builds the finished batch, adding the metadata that every kind of feed has to the given
   * metadata.
   */
  public Batch toBatch(
      Feed feed, Map<String, String> metadata, Map<String, ? extends WritableTensor> tensors) {
    ObjectNode sizes = JsonNodeFactory.instance.objectNode();
    feed.idSpaces().stream()
        .filter(IdSpace::isPublished)
        .forEach(space -> sizes.put(space.name(), rows.dictionary().size(space.name())));
    Windows windows = feed.settings().windows();
    Map<String, String> all = new TreeMap<>(metadata);
    all.putIfAbsent("format", "1");
    all.put("feed", feed.settings().name());
    all.put("kind", feed.kind());
    all.put("split", split);
    all.put("step", Long.toString(step));
    all.put("epoch", Integer.toString(epoch));
    all.put("window_start", Long.toString(windows.start(rows.tick())));
    all.put("window_end", Long.toString(windows.end(rows.tick())));
    all.put("pane", Long.toString(rows.tick() - windows.start(rows.tick())));
    all.put("dictionary_sizes", sizes.toString());
    return new Batch(split, step, SafetensorsWriter.write(all, tensors));
  }

  @Override
  public void write(WireWriter out) {
    out.putLong(sequenceNumber).putText(split).putLong(step).putInt(epoch).putLong(seed).put(rows);
  }

  public static PlannedBatch read(WireReader in) {
    return new PlannedBatch(
        in.getLong(), in.getText(), in.getLong(), in.getInt(), in.getLong(), RowBlock.read(in));
  }
}
