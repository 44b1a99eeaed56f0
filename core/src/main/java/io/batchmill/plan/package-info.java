/**
 * Public library classes that shuffle rows in memory and cut them into batches.
 *
 * <p>Start at {@link GroupBatcher}, which makes batches of one group each, cut by a {@link Cutter}.
 * {@link EdgeBatcher} applies it to edges. The stateful planner of a running feed, which uses these
 * classes, is in {@code io.batchmill.planner}.
 */
package io.batchmill.plan;
