package io.batchmill.connectors.sink;

import io.batchmill.wire.StoredFormat;
import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import io.batchmill.wire.WireWriter;
import org.apache.flink.connector.kafka.sink.KafkaCommittable;

/** A Kafka transaction that awaits its commit, and the record that will show whether it had one. */
record Transaction(KafkaCommittable committable, Witness witness) implements WireWritable {
  static final StoredFormat FORMAT = new StoredFormat("Kafka transaction", 1);

  @Override
  public void write(WireWriter out) {
    out.putLong(committable.getProducerId())
        .putInt(committable.getEpoch())
        .putText(committable.getTransactionalId());
    witness.write(out);
  }

  static Transaction read(WireReader in) {
    return new Transaction(
        new KafkaCommittable(in.getLong(), (short) in.getInt(), in.getText(), null),
        Witness.read(in));
  }
}
