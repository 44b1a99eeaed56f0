/**
 * The audit of graph feeds. {@link GraphModel} reads the inputs into an {@link EdgeHistory}, a
 * {@link FeatureHistory} and {@link Targets}, and {@link VisibleEdges} says which edges one
 * subgraph may show. Start at {@link GraphChecks}, which lists the checks. A new sampling strategy
 * that promises which edges it picks, as {@code recent} does, adds its rule to {@link FanoutCheck},
 * and one for negatives to {@link NegativeCheck}.
 */
package io.batchmill.cli.audit.graph;
