package io.batchmill.connectors.sink;

import static java.util.Objects.requireNonNull;

import io.batchmill.batch.Batch;
import java.util.Map;
import org.apache.flink.api.common.state.BroadcastState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Assigns each batch to a partition of its topic, and sends an end marker to every partition. It
 * uses the partition count of the job's first start, so that adding partitions moves no step.
 */
final class AssignPartitionOperator extends AbstractStreamOperator<PartitionedBatch>
    implements OneInputStreamOperator<Batch, PartitionedBatch> {
  private static final long serialVersionUID = 1L;

  private final Map<String, Integer> currentCounts;

  // This is broadcast state because union state fails any checkpoint that is taken while only
  // some subtasks have finished.
  private transient BroadcastState<String, Integer> firstCounts;

  AssignPartitionOperator(Map<String, Integer> currentCounts) {
    this.currentCounts = currentCounts;
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    super.initializeState(context);
    firstCounts =
        context
            .getOperatorStateStore()
            .getBroadcastState(new MapStateDescriptor<>("partitions-v1", Types.STRING, Types.INT));
    for (Map.Entry<String, Integer> now : currentCounts.entrySet()) {
      Integer first = firstCounts.get(now.getKey());
      if (first == null) {
        firstCounts.put(now.getKey(), now.getValue());
      } else if (first > now.getValue()) {
        throw new SuppressRestartsException(
            new IllegalStateException(
                "the topic of split %s had %d partitions at the job's first start, and now has %d"
                    .formatted(now.getKey(), first, now.getValue())));
      }
    }
  }

  @Override
  public void processElement(StreamRecord<Batch> element) throws Exception {
    Batch batch = element.getValue();
    int partitions =
        requireNonNull(
            firstCounts.get(batch.split()),
            () -> "no topic was prepared for split " + batch.split());
    if (batch.isEnd()) {
      for (int partition = 0; partition < partitions; partition++) {
        output.collect(new StreamRecord<>(new PartitionedBatch(partition, partitions, batch)));
      }
    } else {
      int partition = (int) (batch.step() % partitions);
      output.collect(new StreamRecord<>(new PartitionedBatch(partition, partitions, batch)));
    }
  }
}
