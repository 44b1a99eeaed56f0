/**
 * The feed of sentences. Start at {@link TextFeed}. {@code SentenceReader} makes rows of tokens,
 * {@link TextFeed#cutter} chooses how they are bucketed or packed into batches, and {@link
 * TextEncoder} pads them into tensors.
 *
 * <p>A new option goes into {@link TextOptions}, and a new tensor into {@link TextEncoder}.
 */
package io.batchmill.text;
