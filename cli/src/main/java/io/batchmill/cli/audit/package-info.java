/**
 * The {@code audit} command, which compares a feed's output with its input. It shares none of the
 * job's planning or sampling code, so that a fault cannot be on both sides of the comparison.
 *
 * <p>Start at {@link FeedAudit}, then {@link Comparison}, which calls the checks in order. Each
 * {@code *Check} class checks one promise, and throws a fault at the first violation. Checks of
 * every kind of feed live here, and those of graph feeds in {@code graph}. They compare what {@code
 * output} reads with what {@code model} expects.
 */
package io.batchmill.cli.audit;
