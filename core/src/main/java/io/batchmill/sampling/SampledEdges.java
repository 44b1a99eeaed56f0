package io.batchmill.sampling;

/** The chosen edges of each row of a query, as ranks from {@code starts[row]} to the next start. */
record SampledEdges(int[] starts, int[] ranks) {}
