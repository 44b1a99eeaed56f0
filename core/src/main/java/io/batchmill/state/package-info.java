/**
 * Checkpointed state, without a dependency on Flink. Start at {@link StateStore}, which keeps
 * versioned values in a {@link KeyValueState}. {@link TickBuffer} uses it for blocks that wait for
 * their tick.
 */
package io.batchmill.state;
