package io.batchmill.operators.graph;

import io.batchmill.counts.Counts;
import io.batchmill.operators.feed.FeedLimitGuard;
import io.batchmill.operators.feed.FeedMessages;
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
 * Joins a draft with the replies to its query. They all precede the same barrier, so it has no
 * state.
 */
final class GatherResponses extends AbstractStreamOperator<PartialSubgraph>
    implements TwoInputStreamOperator<
        SamplingMessages.PendingSubgraph, SamplingMessages.RoutedResponse, PartialSubgraph> {
  private static final long serialVersionUID = 1L;

  private final SamplingStep step;
  private transient Map<Long, SamplingMessages.PendingSubgraph> drafts;
  private transient Map<Long, List<SamplingResponse>> responses;

  GatherResponses(SamplingStep step) {
    this.step = step;
  }

  @Override
  public void open() {
    drafts = new HashMap<>();
    responses = new HashMap<>();
  }

  @Override
  public void processElement1(StreamRecord<SamplingMessages.PendingSubgraph> asked) {
    long sequenceNumber = asked.getValue().subgraph().planned().sequenceNumber();
    drafts.put(sequenceNumber, asked.getValue());
    completeIfWhole(sequenceNumber);
  }

  @Override
  public void processElement2(StreamRecord<SamplingMessages.RoutedResponse> reply) {
    SamplingResponse response = reply.getValue().response();
    responses
        .computeIfAbsent(response.sequenceNumber(), sequenceNumber -> new ArrayList<>())
        .add(response);
    completeIfWhole(response.sequenceNumber());
  }

  private void completeIfWhole(long sequenceNumber) {
    SamplingMessages.PendingSubgraph asked = drafts.get(sequenceNumber);
    List<SamplingResponse> parts = responses.getOrDefault(sequenceNumber, List.of());
    if (asked != null && parts.size() == asked.responseCount()) {
      drafts.remove(sequenceNumber);
      responses.remove(sequenceNumber);
      FeedLimitGuard.run(
          this, () -> complete(asked.subgraph(), SamplingResponse.merge(sequenceNumber, parts)));
    }
  }

  private void complete(PartialSubgraph asked, SamplingResponse response) {
    Counts counts = new Counts();
    PartialSubgraph subgraph = step.applyResponse(asked, response, counts);
    FeedMessages.sendCounts(output, counts);
    output.collect(new StreamRecord<>(subgraph));
  }

  @Override
  public void snapshotState(StateSnapshotContext context) {
    Preconditions.checkState(
        drafts.isEmpty() && responses.isEmpty(), "a checkpoint found a batch half made");
  }
}
