/**
 * The feed of labelled samples. Start at {@link LabelledFeed}. {@code SampleReader} makes rows of
 * records, {@code SamplePreparer} clips, splits and balances each pane, and {@link LabelledEncoder}
 * makes the tensors. {@link Dataset} offers the same steps on a list in memory.
 *
 * <p>A new option goes into {@link LabelledOptions}, and a new tensor into {@link LabelledEncoder}.
 */
package io.batchmill.labelled;
