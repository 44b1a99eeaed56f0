package io.batchmill.serving;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Asks for the subgraphs of some nodes or pairs. Keys and times are spelt as in the input.
 *
 * @param sources the nodes, or the first node of each pair
 * @param destinations the second node of each pair; empty if it asks for nodes
 */
public record SampleRequest(
    List<String> sources,
    List<String> destinations,
    @Nullable String nodeType,
    @Nullable String relation,
    @Nullable String asOf,
    long seed) {
  public boolean isForPairs() {
    return !destinations.isEmpty();
  }
}
