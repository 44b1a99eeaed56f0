package io.batchmill.operators.feed;

import java.io.IOException;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.source.event.SourceEventWrapper;
import org.apache.flink.streaming.api.graph.StreamGraphHasherV2;
import org.apache.flink.streaming.runtime.tasks.StreamTask;
import org.apache.flink.util.SerializedValue;

/**
 * The event in which a planner tells the coordinator of its feed's source how far it has got.
 *
 * @param backlogged closed windows are piling up, so reading should pause
 * @param drained the last batch of a bounded input is planned, so the source may finish
 */
public record PlannerReport(boolean backlogged, boolean drained) implements SourceEvent {
  /**
   * Sends the report as an operator event, because Flink has no edges that run upstream but lets
   * any task address any coordinator.
   */
  void sendTo(String sourceUid, StreamTask<?, ?> from) throws IOException {
    from.getEnvironment()
        .getOperatorCoordinatorEventGateway()
        .sendOperatorEventToCoordinator(
            new OperatorID(StreamGraphHasherV2.generateUserSpecifiedHash(sourceUid)),
            new SerializedValue<>(new SourceEventWrapper(this)));
  }
}
