/**
 * Lets Flink serialize Batchmill's records without Kryo. {@link WireTypeInfo} is the type of a
 * record that travels between operators, and {@link StoredSerializer} writes the checkpointed state
 * of a source or sink.
 */
package io.batchmill.operators.serialization;
