/**
 * Stores the graph once, outside the heap, in versions that many threads can read.
 *
 * <p>Start at {@link GraphStore}. It is written with {@link EdgeUpdates}, and samplers read a
 * {@link GraphSnapshot} through {@link Neighbourhoods} and {@link NodeEdges}. A {@link GraphShard}
 * has several {@link EdgeSet}s, and is saved as a {@link ShardChangelog}. An edge set is a few
 * immutable {@link Segment}s with a {@link DeletionVector} each, which {@link SegmentMerger} merges
 * as {@link CompactionPolicy} says. {@link NodeList} holds the candidates for negatives. Choosing
 * among edges is the job of {@code io.batchmill.sampling}.
 */
package io.batchmill.adjacency;
