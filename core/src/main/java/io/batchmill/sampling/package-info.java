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
 * which {@link NeighbourSamplingStep#respond} chooses. Edge times are stored only if {@link
 * NeighbourSamplingStep#adjacencySettings} asks for them, and weights are read only if {@code
 * EdgeReader} does.
 *
 * <p><b>A new tensor of a graph batch</b> goes into {@link GraphEncoder#tensors}. If it shows a
 * field of the sampled edges, {@link NeighbourSamplingStep#respond} must return that field. Outside
 * this module, {@code BatchSize} in {@code cli} estimates a batch's bytes, and {@code pyg.py} in
 * the Python package lists the tensors that go into a {@code HeteroData}.
 */
package io.batchmill.sampling;
