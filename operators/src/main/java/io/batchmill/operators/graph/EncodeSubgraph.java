package io.batchmill.operators.graph;

import io.batchmill.batch.Batch;
import io.batchmill.counts.Counts;
import io.batchmill.input.FeedLimit;
import io.batchmill.operators.feed.FeedLimitGuard;
import io.batchmill.operators.feed.FeedMessages;
import io.batchmill.sampling.GraphEncoder;
import io.batchmill.sampling.PartialSubgraph;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.util.Collector;

/** Encodes each finished subgraph as a batch with {@link GraphEncoder}, and counts its bytes. */
final class EncodeSubgraph extends ProcessFunction<PartialSubgraph, Batch> {
  private static final long serialVersionUID = 1L;

  private final GraphEncoder encoder;

  EncodeSubgraph(GraphEncoder encoder) {
    this.encoder = encoder;
  }

  @Override
  public void processElement(PartialSubgraph subgraph, Context context, Collector<Batch> out) {
    Batch batch;
    try {
      batch = encoder.encode(subgraph);
    } catch (FeedLimit.Exceeded e) {
      throw FeedLimitGuard.failure(encoder.feed().settings().name() + ": encode", e);
    }
    Counts counts = new Counts();
    counts.add(Counts.BATCH_BYTES, batch.bytes().length);
    context.output(FeedMessages.COUNTS, counts);
    out.collect(batch);
  }
}
