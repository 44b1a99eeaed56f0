package io.batchmill.operators.graph;

import io.batchmill.counts.Counts;
import io.batchmill.operators.feed.FeedLimitGuard;
import io.batchmill.operators.feed.FeedMessages;
import io.batchmill.operators.graph.SamplingMessages.PendingSubgraph;
import io.batchmill.operators.graph.SamplingMessages.RoutedResponse;
import io.batchmill.sampling.PartialSubgraph;
import io.batchmill.sampling.SamplingResponse;
import io.batchmill.sampling.SamplingStep;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.Preconditions;

/**
 * Collects the responses to a batch's request, and adds them to its subgraph. It has no
 * checkpointed state, because a batch and its responses always precede the same barrier.
 */
final class GatherResponses extends AbstractStreamOperator<PartialSubgraph>
    implements TwoInputStreamOperator<PendingSubgraph, RoutedResponse, PartialSubgraph> {
  private static final long serialVersionUID = 1L;

  private final SamplingStep step;
  private transient Map<Long, PendingSubgraph> pendingSubgraphs;
  private transient Map<Long, List<SamplingResponse>> responses;

  GatherResponses(SamplingStep step) {
    this.step = step;
  }

  @Override
  public void open() {
    pendingSubgraphs = new HashMap<>();
    responses = new HashMap<>();
  }

  @Override
  public void processElement1(StreamRecord<PendingSubgraph> pending) {
    long sequenceNumber = pending.getValue().subgraph().planned().sequenceNumber();
    pendingSubgraphs.put(sequenceNumber, pending.getValue());
    completeIfAllArrived(sequenceNumber);
  }

  @Override
  public void processElement2(StreamRecord<RoutedResponse> routed) {
    SamplingResponse response = routed.getValue().response();
    responses
        .computeIfAbsent(response.sequenceNumber(), sequenceNumber -> new ArrayList<>())
        .add(response);
    completeIfAllArrived(response.sequenceNumber());
  }

  private void completeIfAllArrived(long sequenceNumber) {
    PendingSubgraph pending = pendingSubgraphs.get(sequenceNumber);
    List<SamplingResponse> parts = responses.getOrDefault(sequenceNumber, List.of());
    if (pending != null && parts.size() == pending.responseCount()) {
      pendingSubgraphs.remove(sequenceNumber);
      responses.remove(sequenceNumber);
      FeedLimitGuard.run(
          this, () -> complete(pending.subgraph(), SamplingResponse.merge(sequenceNumber, parts)));
    }
  }

  private void complete(PartialSubgraph pending, SamplingResponse response) {
    Counts counts = new Counts();
    PartialSubgraph subgraph = step.applyResponse(pending, response, counts);
    FeedMessages.sendCounts(output, counts);
    output.collect(new StreamRecord<>(subgraph));
  }

  @Override
  public void snapshotState(StateSnapshotContext context) {
    Preconditions.checkState(
        pendingSubgraphs.isEmpty() && responses.isEmpty(), "a checkpoint found a batch half made");
  }
}
