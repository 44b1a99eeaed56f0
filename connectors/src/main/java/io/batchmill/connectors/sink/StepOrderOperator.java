package io.batchmill.connectors.sink;

import static java.util.Objects.requireNonNullElse;

import io.batchmill.wire.StoredFormat;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Emits each partition's batches by ascending step, and then its end marker. They come from
 * parallel encoders in any order.
 */
final class StepOrderOperator extends AbstractStreamOperator<PartitionedBatch>
    implements OneInputStreamOperator<PartitionedBatch, PartitionedBatch>, BoundedOneInput {
  private static final long serialVersionUID = 1L;
  private static final StoredFormat FORMAT = new StoredFormat("batch awaiting its turn", 1);
  private static final String WAITING = "waiting";

  /** How many batches have been emitted for the partition. */
  private transient ValueState<Long> emitted;

  /** The batches that came too early, by their index within the partition. */
  private transient MapState<Long, byte[]> waiting;

  @Override
  public void open() throws Exception {
    super.open();
    emitted = getRuntimeContext().getState(new ValueStateDescriptor<>("released", Types.LONG));
    waiting =
        getRuntimeContext()
            .getMapState(
                new MapStateDescriptor<>(
                    WAITING, Types.LONG, PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO));
  }

  @Override
  public void processElement(StreamRecord<PartitionedBatch> element) throws Exception {
    PartitionedBatch arrived = element.getValue();
    long next = requireNonNullElse(emitted.value(), 0L);
    long index = index(arrived);
    if (index > next) {
      waiting.put(index, FORMAT.write(arrived));
      return;
    } else if (index < next) {
      throw new IllegalStateException(
          "step " + arrived.batch().step() + " of " + arrived.batch().split() + " came twice");
    }
    output.collect(element);
    for (byte[] stored = waiting.get(++next); stored != null; stored = waiting.get(++next)) {
      waiting.remove(next);
      output.collect(new StreamRecord<>(PartitionedBatch.read(FORMAT.open(stored))));
    }
    emitted.update(next);
  }

  /** How many of the partition's steps are lower than this one. An end marker's is above all. */
  private static long index(PartitionedBatch partitioned) {
    int partitions = partitioned.partitions();
    return (partitioned.batch().step() - partitioned.partition() + partitions - 1) / partitions;
  }

  @Override
  public void endInput() {
    try (Stream<String> keys =
        this.<String>getKeyedStateBackend().getKeys(WAITING, VoidNamespace.INSTANCE)) {
      Optional<String> stuck = keys.findAny();
      if (stuck.isPresent()) {
        throw new IllegalStateException("the input ended, but a step is missing in " + stuck.get());
      }
    }
  }
}
