/**
 * Stores the graph: each node's edges, in shards that take adds and deletes and can be
 * checkpointed.
 *
 * <p>Start at {@link GraphShard}. A shard has several {@link EdgeSet}s, each a {@link GrowableCsr},
 * and is saved as a {@link ShardChangelog}. It is written with {@link EdgeUpdates}, and samplers
 * read it through {@link Neighbourhoods}. {@link EdgeField} lists what is stored for an edge.
 * Choosing among edges is the job of {@code io.batchmill.sampling}.
 */
package io.batchmill.adjacency;
