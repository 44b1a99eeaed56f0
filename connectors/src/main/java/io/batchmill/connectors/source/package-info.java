/**
 * The Flink source that reads a feed's files or Kafka topics and gives each row its tick.
 *
 * <p>Start at {@link InputConnector}, which reads a feed's {@code input} and adds a {@link
 * FeedSource} to the job. The {@link FeedEnumerator} assigns {@link InputSplit}s and closes ticks.
 * Each {@link FeedSourceReader} drives a {@link SplitReader}, whose records the {@link
 * RecordEmitter} parses into blocks. A reader runs on its task thread; only the Kafka consumer has
 * a thread of its own, in {@link TopicFetcher}.
 *
 * <p>A new kind of input is a subclass of {@code InputConnector} with its own {@code SplitReader}.
 * A new input format needs no change here: it goes into {@code io.batchmill.formats}.
 */
package io.batchmill.connectors.source;
