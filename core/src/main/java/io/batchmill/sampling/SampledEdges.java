package io.batchmill.sampling;

/**
 * The edges that a sampler chose for a request. A row's edges have the ranks {@code
 * ranks[starts[row]..starts[row + 1])}.
 */
record SampledEdges(int[] starts, int[] ranks) {}
