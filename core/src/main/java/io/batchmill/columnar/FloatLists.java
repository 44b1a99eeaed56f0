package io.batchmill.columnar;

import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import io.batchmill.wire.WireWriter;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * A list of floats for each row, in one array that is copied in bulk. Row {@code r} has the values
 * from {@code starts[r]} up to {@code starts[r + 1]}.
 */
public record FloatLists(int[] starts, float[] values) implements WireWritable {
  /** Stands for any number of empty rows. */
  public static final FloatLists NONE = new FloatLists(new int[1], new float[0]);

  /** Takes a list column that holds the bits of floats. */
  public static FloatLists of(ListColumn bits) {
    return new FloatLists(bits.starts(), bits.values().toFloats());
  }

  /** Makes rows of these lengths, filled with zeros. */
  public static FloatLists allocate(int[] lengths) {
    int[] starts = ListColumn.starts(lengths);
    return new FloatLists(starts, new float[starts[lengths.length]]);
  }

  public boolean isEmpty() {
    return values.length == 0;
  }

  public int length(int row) {
    return isEmpty() ? 0 : starts[row + 1] - starts[row];
  }

  /** Returns the rows from one index up to another. */
  public FloatLists slice(int from, int to) {
    if (isEmpty()) {
      return NONE;
    }
    int[] own = Arrays.copyOfRange(starts, from, to + 1);
    Arrays.setAll(own, row -> own[row] - starts[from]);
    return new FloatLists(own, Arrays.copyOfRange(values, starts[from], starts[to]));
  }

  @Override
  public void write(WireWriter out) {
    out.putFlag(isEmpty());
    if (!isEmpty()) {
      ByteBuffer bytes =
          ByteBuffer.allocate(Float.BYTES * values.length).order(ByteOrder.LITTLE_ENDIAN);
      bytes.asFloatBuffer().put(values);
      out.put(Column.of(starts)).putBytes(bytes.array());
    }
  }

  public static FloatLists read(WireReader in) {
    if (in.getFlag()) {
      return NONE;
    }
    int[] starts = Column.read(in).toInts();
    float[] values = new float[starts[starts.length - 1]];
    ByteBuffer.wrap(in.getBytes()).order(ByteOrder.LITTLE_ENDIAN).asFloatBuffer().get(values);
    return new FloatLists(starts, values);
  }
}
