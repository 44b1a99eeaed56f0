/**
 * The {@code inspect} command, which prints batches for people. Start at {@link Inspection}. {@link
 * FeedContents} reads a folder or topics, and a {@link BatchView} for each kind of feed interprets
 * the tensors. A new tensor is listed with its shape without any change here.
 */
package io.batchmill.cli.inspect;
