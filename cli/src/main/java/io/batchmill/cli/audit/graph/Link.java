package io.batchmill.cli.audit.graph;

/** A relation between two nodes, all in the audit's own numbers. Parallel edges share one link. */
record Link(int relation, int src, int dst) {
  /** Two nodes in either direction. Splits and {@code exclude: pair} go by these. */
  record NodePair(int low, int high) {
    static NodePair of(int one, int other) {
      return new NodePair(Math.min(one, other), Math.max(one, other));
    }
  }

  NodePair nodePair() {
    return NodePair.of(src, dst);
  }
}
