package io.batchmill.operators.graph;

import io.batchmill.adjacency.ShardUpdates;
import io.batchmill.operators.serialization.WireTypeInfo;
import io.batchmill.sampling.GraphProgress;
import io.batchmill.sampling.PartialSubgraph;
import io.batchmill.sampling.SamplingRequest;
import io.batchmill.sampling.SamplingResponse;
import io.batchmill.wire.WireWritable;
import io.batchmill.wire.WireWriter;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.util.OutputTag;

/** Defines the records that travel between a graph feed's operators, and their Flink types. */
final class SamplingMessages {
  static final TypeInformation<PartialSubgraph> SUBGRAPH =
      new WireTypeInfo<>(PartialSubgraph.class, PartialSubgraph::read);
  static final TypeInformation<ShardUpdates> SHARD_UPDATES =
      new WireTypeInfo<>(ShardUpdates.class, ShardUpdates::read);
  static final OutputTag<GraphProgress> PROGRESS =
      new OutputTag<>("progress", new WireTypeInfo<>(GraphProgress.class, GraphProgress::read));
  static final TypeInformation<PendingSubgraph> PENDING_SUBGRAPH =
      new WireTypeInfo<>(
          PendingSubgraph.class, in -> new PendingSubgraph(in.getInt(), PartialSubgraph.read(in)));
  static final TypeInformation<RoutedResponse> RESPONSE =
      new WireTypeInfo<>(
          RoutedResponse.class, in -> new RoutedResponse(in.getInt(), SamplingResponse.read(in)));
  static final OutputTag<RoutedRequest> REQUESTS =
      new OutputTag<>(
          "requests",
          new WireTypeInfo<>(
              RoutedRequest.class,
              in -> new RoutedRequest(in.getInt(), in.getInt(), SamplingRequest.read(in))));

  private SamplingMessages() {}

  /**
   * The part of a request for one subtask.
   *
   * @param replyTo the subtask that waits for the response
   */
  record RoutedRequest(int subtask, int replyTo, SamplingRequest request) implements WireWritable {
    @Override
    public void write(WireWriter out) {
      out.putInt(subtask).putInt(replyTo).put(request);
    }
  }

  record RoutedResponse(int subtask, SamplingResponse response) implements WireWritable {
    @Override
    public void write(WireWriter out) {
      out.putInt(subtask).put(response);
    }
  }

  /** A subgraph that waits for this many responses. */
  record PendingSubgraph(int responseCount, PartialSubgraph subgraph) implements WireWritable {
    @Override
    public void write(WireWriter out) {
      out.putInt(responseCount).put(subgraph);
    }
  }
}
