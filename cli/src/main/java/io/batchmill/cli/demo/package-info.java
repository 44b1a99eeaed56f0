/**
 * The parts of the {@code demo} command. Start at {@link DemoJob}. {@link DemoProducer} sends it
 * the records of {@link DemoData}, and a {@link DemoViewer} reads the batches of each feed.
 */
package io.batchmill.cli.demo;
