/**
 * What a feed puts out: each {@link Batch} is a {@link Safetensors} document of named {@link
 * Tensor}s, and each {@link Note} is a side record such as a dictionary entry.
 *
 * <p>A new tensor needs no change here. It is added in the encoder of its kind of feed: {@code
 * sampling.GraphEncoder}, {@code text.TextEncoder} or {@code labelled.LabelledEncoder}.
 */
package io.batchmill.batch;
