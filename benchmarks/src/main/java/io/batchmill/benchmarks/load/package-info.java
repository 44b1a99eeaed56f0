/**
 * The load scenarios of {@code scripts/load}, which check that a job stays correct and keeps
 * checkpointing within its heap.
 *
 * <p>Start at {@link Load}, which maps a name to a scenario. Those with bounded input are in {@link
 * BackfillScenarios}, and {@link SoakScenario} runs on live input.
 */
package io.batchmill.benchmarks.load;
