package io.batchmill.batch;

import io.batchmill.PublicApi;
import io.batchmill.wire.StoredFormat;
import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import io.batchmill.wire.WireWriter;

/**
 * One finished batch, or the end of a split.
 *
 * @param step its number within the split; at the end, the number of steps that the split had
 * @param bytes a safetensors document; empty at the end
 */
@PublicApi
public record Batch(String split, long step, byte[] bytes) implements WireWritable {
  public static Batch end(String split, long steps) {
    return new Batch(split, steps, new byte[0]);
  }

  public boolean isEnd() {
    return bytes.length == 0;
  }

  /** Bytes for a job's own state, which {@link WireReader#ofStored} opens. */
  public byte[] toStored() {
    return new StoredFormat("batch", 1).write(this);
  }

  @Override
  public void write(WireWriter out) {
    out.putText(split).putLong(step).putBytes(bytes);
  }

  public static Batch read(WireReader in) {
    return new Batch(in.getText(), in.getLong(), in.getBytes());
  }
}
