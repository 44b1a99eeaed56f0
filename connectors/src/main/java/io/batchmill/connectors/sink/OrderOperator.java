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

/** Releases each partition's batches by ascending step, and then its end marker. */
final class OrderOperator extends AbstractStreamOperator<Addressed>
    implements OneInputStreamOperator<Addressed, Addressed>, BoundedOneInput {
  private static final long serialVersionUID = 1L;
  private static final StoredFormat FORMAT = new StoredFormat("batch awaiting its turn", 1);
  private static final String WAITING = "waiting";

  /** How many records the partition has released. */
  private transient ValueState<Long> released;

  /** Those that came early, by their turn. */
  private transient MapState<Long, byte[]> waiting;

  @Override
  public void open() throws Exception {
    super.open();
    released = getRuntimeContext().getState(new ValueStateDescriptor<>("released", Types.LONG));
    waiting =
        getRuntimeContext()
            .getMapState(
                new MapStateDescriptor<>(
                    WAITING, Types.LONG, PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO));
  }

  @Override
  public void processElement(StreamRecord<Addressed> element) throws Exception {
    Addressed arrived = element.getValue();
    long next = requireNonNullElse(released.value(), 0L);
    long turn = turn(arrived);
    if (turn > next) {
      waiting.put(turn, FORMAT.write(arrived));
      return;
    } else if (turn < next) {
      throw new IllegalStateException(
          "step " + arrived.batch().step() + " of " + arrived.batch().split() + " came twice");
    }
    output.collect(element);
    for (byte[] stored = waiting.get(++next); stored != null; stored = waiting.get(++next)) {
      waiting.remove(next);
      output.collect(new StreamRecord<>(Addressed.read(FORMAT.open(stored))));
    }
    released.update(next);
  }

  /** How many of the partition's steps are lower than this one. An end marker's is above all. */
  private static long turn(Addressed addressed) {
    int partitions = addressed.partitions();
    return (addressed.batch().step() - addressed.partition() + partitions - 1) / partitions;
  }

  @Override
  public void endInput() {
    try (Stream<String> lanes =
        this.<String>getKeyedStateBackend().getKeys(WAITING, VoidNamespace.INSTANCE)) {
      Optional<String> stuck = lanes.findAny();
      if (stuck.isPresent()) {
        throw new IllegalStateException("the input ended, but a step is missing in " + stuck.get());
      }
    }
  }
}
