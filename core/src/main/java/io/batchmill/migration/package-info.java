/**
 * Brings graph state of format 1 into a {@link io.batchmill.adjacency.GraphStore}. In that format
 * each hop had a log of the training edges, which the store reads as its own. The negatives had a
 * log of all links, {@link ReleasedLinks}, whose ends were numbered by the dictionary. With as-is
 * ids a third log, {@link ReleasedNodeIds}, mapped those numbers back to ids. With dense ids,
 * {@link ReleasedNodeCounts} finds the nodes.
 */
package io.batchmill.migration;
