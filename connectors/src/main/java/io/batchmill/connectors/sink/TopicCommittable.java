package io.batchmill.connectors.sink;

import io.batchmill.wire.StoredFormat;
import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import io.batchmill.wire.WireWriter;

/**
 * A Kafka transaction that awaits its commit, and its last record, by which to tell later whether
 * it was committed.
 */
record TopicCommittable(KafkaSinkAdapter.Transaction transaction, RecordFingerprint lastRecord)
    implements WireWritable {
  static final StoredFormat FORMAT = new StoredFormat("Kafka transaction", 1);

  @Override
  public void write(WireWriter out) {
    out.put(transaction).put(lastRecord);
  }

  static TopicCommittable read(WireReader in) {
    return new TopicCommittable(KafkaSinkAdapter.Transaction.read(in), RecordFingerprint.read(in));
  }
}
