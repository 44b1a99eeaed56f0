package io.batchmill.cli.audit.graph;

import org.jspecify.annotations.Nullable;

/**
 * All that a batch shows of a target.
 *
 * @param label null in batches for inference
 * @param id null if the batches have no {@code target_id}
 * @param features the digest of its own
 */
record Target(Pair pair, @Nullable String label, @Nullable Long id, long features) {
  static final String LINK = "1";
  static final String NO_LINK = "0";
}
