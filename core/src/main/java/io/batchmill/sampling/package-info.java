/**
 * Builds a graph batch from its targets: it draws negatives, samples neighbours hop by hop, and
 * encodes the tensors.
 *
 * <p>Start at {@link SamplingStep}. A {@link PartialSubgraph} passes through a feed's steps, whose
 * requests a {@link ShardServer} answers, and then goes to {@link GraphEncoder}.
 *
 * <p><b>A new sampling strategy</b> is a constant of {@code GraphSettings.Strategy}, which makes it
 * a value of the {@code strategy} option, and a case in {@link ScanningNeighbourSampler}. One that
 * need not read all of a node's edges gets a class like {@link UniformNeighbourSampler} instead,
 * which {@link NeighbourSamplingStep#respond} calls if {@code GraphSettings.drawsWithoutScan}. Edge
 * times are stored if {@code Strategy.usesTimes}, and weights are read only if {@code EdgeReader}
 * does. The audit checks a strategy in {@code FanoutCheck}, and the property tests in {@code
 * NeighbourCheck} once {@code RandomHistory} chooses it.
 *
 * <p><b>A new tensor of a graph batch</b> goes into {@link GraphEncoder#tensors}. If it shows a
 * field of the sampled edges, {@link NeighbourSamplingStep#respond} must return that field. Outside
 * this module, {@code BatchSize} in {@code cli} estimates a batch's bytes, and {@code ToHeteroData}
 * in the Python package passes on only the tensors that it names. Put the tensor behind an option
 * in {@code GraphOptions}, or it changes the batches of existing jobs and the golden digests.
 */
package io.batchmill.sampling;
