/**
 * Reading code that {@code audit}, {@code inspect} and {@code check} share: {@link FeedOutput} for
 * batches and side records, {@link TokenRows} for text batches, {@link InputSentence} for text
 * records. The audit relies on it, so it must not use the job's sampling code.
 */
package io.batchmill.cli.readback;
