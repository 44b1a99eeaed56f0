package io.batchmill.connectors.sink;

import io.batchmill.batch.Batch;
import io.batchmill.operators.serialization.WireTypeInfo;
import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import io.batchmill.wire.WireWriter;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/**
 * A batch or an end marker, with the partition of its topic that it goes to.
 *
 * @param partitions how many partitions the steps are spread over
 */
record PartitionedBatch(int partition, int partitions, Batch batch) implements WireWritable {
  static final TypeInformation<PartitionedBatch> TYPE =
      new WireTypeInfo<>(PartitionedBatch.class, PartitionedBatch::read);

  /**
   * The key that tells this partition from those of all splits' topics. State is stored under it.
   */
  String partitionKey() {
    return batch.split() + "/" + partition;
  }

  @Override
  public void write(WireWriter out) {
    batch.write(out.putInt(partition).putInt(partitions));
  }

  static PartitionedBatch read(WireReader in) {
    return new PartitionedBatch(in.getInt(), in.getInt(), Batch.read(in));
  }
}
