/**
 * Builds a graph batch from its targets: it draws negatives, samples neighbours hop by hop, and
 * encodes the tensors.
 *
 * <p>Start at {@link Sampler}. A {@link PartialSubgraph} passes through a feed's {@link
 * SamplingStep}s, and then goes to {@link GraphEncoder}. In a job, a {@link GraphWriter} keeps each
 * subtask's part of the graph, as {@link GraphLayout} says, and a {@link ShardServer} for each step
 * answers requests from its snapshots.
 *
 * <p><b>A new sampling strategy</b> is a constant of {@code GraphSettings.Strategy}, which makes it
 * a value of the {@code strategy} option, a case in {@link OrderedNeighbourSampler}, and one in
 * {@link GraphLayout#settings}, which chooses the order and the fields that are stored. Weights are
 * read only if {@code EdgeReader} does. The audit checks a strategy in {@code FanoutCheck}, and the
 * property tests in {@code NeighbourCheck} once {@code RandomHistory} chooses it.
 *
 * <p><b>A new tensor of a graph batch</b> goes into {@link GraphEncoder#tensors}. If it shows a
 * field of the sampled edges, {@link NeighbourSamplingStep#respond} must return that field. Outside
 * this module, {@code BatchSize} in {@code cli} estimates a batch's bytes, and {@code ToHeteroData}
 * in the Python package passes on only the tensors that it names. Put the tensor behind an option
 * in {@code GraphOptions}, or it changes the batches of existing jobs and the golden digests.
 */
package io.batchmill.sampling;
