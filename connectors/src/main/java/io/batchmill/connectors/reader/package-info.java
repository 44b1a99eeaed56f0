/**
 * Reads a feed's output back, outside Flink, for the commands, the benchmarks and the tests. Start
 * at {@link BatchReader}. A job does not use this package, and the cluster jar leaves it out.
 */
package io.batchmill.connectors.reader;
