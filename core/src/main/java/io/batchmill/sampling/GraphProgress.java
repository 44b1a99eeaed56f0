package io.batchmill.sampling;

import io.batchmill.adjacency.NodeChanges;
import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import io.batchmill.wire.WireWriter;

/**
 * What a {@link GraphWriter} tells the first sampling step of every subtask.
 *
 * @param tick the first tick whose batches must see these changes of the nodes
 * @param published whether the writer has now published that tick's snapshot
 */
public record GraphProgress(int subtask, long tick, boolean published, NodeChanges nodes)
    implements WireWritable {
  @Override
  public void write(WireWriter out) {
    out.putInt(subtask).putLong(tick).putFlag(published).put(nodes);
  }

  public static GraphProgress read(WireReader in) {
    return new GraphProgress(in.getInt(), in.getLong(), in.getFlag(), NodeChanges.read(in));
  }
}
