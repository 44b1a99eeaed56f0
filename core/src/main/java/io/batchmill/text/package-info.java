/**
 * The feed of sentences. Start at {@link TextFeed}. {@code SentenceParser} finds a record's tokens
 * and labels, and {@code SentenceReader} makes rows of them. {@code SourceMixer} thins or repeats
 * the rows, {@link TextFeed#cutter} chooses how they are bucketed or packed into batches, and
 * {@link TextEncoder} pads them into tensors.
 *
 * <p>A new option goes into {@link TextOptions}, and a new tensor into {@link TextEncoder}.
 */
package io.batchmill.text;
