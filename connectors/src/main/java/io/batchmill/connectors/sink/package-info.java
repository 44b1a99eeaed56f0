/**
 * The Flink sinks that publish a feed exactly once, to Kafka topics or to a folder.
 *
 * <p>Start at {@link OutputConnector}, which reads a feed's {@code output}. {@link TopicOutput}
 * gives each batch a partition, orders the steps and writes them through a {@link TopicSink}; only
 * {@link KafkaSinkAdapter} uses Flink's Kafka connector. {@link FolderOutput} writes through a
 * {@link FolderSink}. Both sinks have a writer, a committable and a committer.
 *
 * <p>A new kind of output implements {@code OutputConnector} and is added to its {@code choose}.
 */
package io.batchmill.connectors.sink;
