/**
 * Sampling on request, without Flink and without HTTP. {@link io.batchmill.serving.LiveGraph}
 * applies rows as they come, and {@link io.batchmill.serving.RequestSampler} answers from it.
 */
package io.batchmill.serving;
