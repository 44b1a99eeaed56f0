/**
 * The named counts behind a feed's metrics, summary and warnings. Start at {@link Counts}.
 *
 * <p>A new count is a call to {@link Counts#add} with a new name. It becomes a metric and a part of
 * the summary unless its name starts with {@link Counts#INTERNAL}.
 */
package io.batchmill.counts;
