/**
 * Defines the graph feed: its options, its schema, and the rows that its input records become.
 *
 * <p>Start at {@link GraphFeed}. {@link EdgeReader} turns a record into a row of {@link
 * EdgeColumns}. A new option is read in {@link GraphOptions} and kept in {@link GraphSettings}.
 *
 * <p>The edges are stored in {@code io.batchmill.adjacency}. Sampling strategies and the tensors of
 * a batch are in {@code io.batchmill.sampling}, which says how to add one.
 */
package io.batchmill.graph;
