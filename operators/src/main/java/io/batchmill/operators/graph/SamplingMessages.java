package io.batchmill.operators.graph;

import io.batchmill.adjacency.EdgeUpdates;
import io.batchmill.columnar.Table;
import io.batchmill.operators.serialization.WireTypeInfo;
import io.batchmill.sampling.PartialSubgraph;
import io.batchmill.sampling.SamplingRequest;
import io.batchmill.sampling.SamplingResponse;
import io.batchmill.wire.WireWritable;
import io.batchmill.wire.WireWriter;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.util.OutputTag;

/**
 * Defines the records that travel to and from a {@link ShardServerOperator}, and their Flink types.
 */
final class SamplingMessages {
  static final TypeInformation<PartialSubgraph> SUBGRAPH =
      new WireTypeInfo<>(PartialSubgraph.class, PartialSubgraph::read);
  static final TypeInformation<ShardUpdates> SHARD_UPDATES =
      new WireTypeInfo<>(
          ShardUpdates.class,
          in -> new ShardUpdates(in.getInt(), in.getLong(), new EdgeUpdates(Table.read(in))));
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

  record ShardUpdates(int shard, long tick, EdgeUpdates updates) implements WireWritable {
    @Override
    public void write(WireWriter out) {
      out.putInt(shard).putLong(tick).put(updates.table());
    }
  }

  /**
   * The part of a request for one subtask.
   *
   * @param key a Flink key that the subtask owns
   * @param replyTo the subtask that waits for the response
   */
  record RoutedRequest(int key, int replyTo, SamplingRequest request) implements WireWritable {
    @Override
    public void write(WireWriter out) {
      out.putInt(key).putInt(replyTo).put(request);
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
