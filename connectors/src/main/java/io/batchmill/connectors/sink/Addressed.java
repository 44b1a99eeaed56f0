package io.batchmill.connectors.sink;

import io.batchmill.batch.Batch;
import io.batchmill.operators.serialization.WireTypeInfo;
import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import io.batchmill.wire.WireWriter;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/** A batch or an end marker, bound for one of its topic's first {@code partitions} partitions. */
record Addressed(int partition, int partitions, Batch batch) implements WireWritable {
  static final TypeInformation<Addressed> TYPE =
      new WireTypeInfo<>(Addressed.class, Addressed::read);

  /** Names the partition among those of all splits. */
  String lane() {
    return batch.split() + "/" + partition;
  }

  @Override
  public void write(WireWriter out) {
    batch.write(out.putInt(partition).putInt(partitions));
  }

  static Addressed read(WireReader in) {
    return new Addressed(in.getInt(), in.getInt(), Batch.read(in));
  }
}
