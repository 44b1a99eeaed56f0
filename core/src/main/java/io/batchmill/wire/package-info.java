/**
 * The binary encoding of messages and state. A {@link WireWritable} writes itself to a {@link
 * WireWriter} and is read back from a {@link WireReader}. Anything that a checkpoint keeps also has
 * a {@link StoredFormat}, which gives its bytes a version.
 */
package io.batchmill.wire;
