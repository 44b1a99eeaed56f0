/**
 * What the audit expects of a feed, worked out from its input. Start at {@link FeedModel}; a new
 * kind of feed extends it.
 *
 * <p>An <i>item</i> is what must be in a batch once per epoch: a target, a sentence or a sample. An
 * idle partition can move a record to a later tick, so an {@link Arrival} has a range of ticks, and
 * the checks accept whatever fits that range.
 */
package io.batchmill.cli.audit.model;
