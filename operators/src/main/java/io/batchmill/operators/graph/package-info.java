/**
 * The Flink operators of a graph feed, which are thin shells around {@code io.batchmill.sampling}.
 *
 * <p>Start at {@link GraphTopology}. A {@link GraphStoreOperator} holds the graph. Each sampling
 * step is a {@link ScatterRequests}, a {@link ShardServerOperator} and a {@link GatherResponses},
 * so a new strategy or tensor needs no change here. With one subtask, a {@link WholeGraphOperator}
 * does all of their work. {@link GraphBatches} is the public way to attach a graph feed to a user's
 * own stream.
 */
package io.batchmill.operators.graph;
