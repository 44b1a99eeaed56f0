package io.batchmill.cli.audit.graph;

/**
 * The nodes of a target or a negative. A target node is both ends, in the relation 0.
 *
 * @param time the moment of its prediction; 0 unless visibility is {@code before-target}
 */
record Pair(int relation, int src, int dst, long time) {
  Link.NodePair nodes() {
    return Link.NodePair.of(src, dst);
  }
}
