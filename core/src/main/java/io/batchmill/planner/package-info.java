/**
 * Cuts the rows of closed panes into numbered batches, epoch by epoch, and can resume after any
 * batch. Start at {@link BatchPlanner}. It returns {@link PlannedBatch}es, which are then sampled
 * or go straight to a {@link BatchEncoder}.
 *
 * <p>An {@link EpochPlan} reads its rows from a {@link Pane}. That is a {@link HeapPane}, or a
 * {@link MappedPane} if it is large.
 */
package io.batchmill.planner;
