/**
 * Measures Batchmill for {@code benchmarks/run} and docs/performance.md.
 *
 * <p>Start at {@link Measure}, which maps a name to a measurement; a new one is added there. Most
 * use the graph of {@link Rmat}, either in a {@link CoreGraphFeed} without Flink or in a whole job
 * from {@link BenchmarkJobs}.
 */
package io.batchmill.benchmarks;
