/**
 * The audit of graph feeds. {@link GraphModel} reads the input into an {@link EdgeHistory}, and
 * {@link VisibleEdges} says which of its edges one subgraph may show. Start at {@link GraphChecks},
 * which lists the checks. A new sampling strategy that promises which edges it picks, as {@code
 * recent} does, adds its rule to {@link FanoutCheck}.
 */
package io.batchmill.cli.audit.graph;
