/**
 * The core of Batchmill: plain Java that knows nothing of Flink, and whose results depend on no
 * clock and no unseeded randomness.
 *
 * <p>Records pass through {@code input}, {@code ingest}, {@code dictionary} and {@code planner},
 * and come out as a {@code batch}. {@code feed} defines what a kind of feed adds to that path, and
 * {@code graph}, {@code text} and {@code labelled} are the three kinds. Only the types that are
 * marked {@link PublicApi} are promised to stay as they are.
 */
package io.batchmill;
