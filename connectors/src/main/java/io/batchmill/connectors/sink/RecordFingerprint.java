package io.batchmill.connectors.sink;

import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import io.batchmill.wire.WireWriter;
import java.util.Objects;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * Identifies one record of a transaction, so that it can be looked for in its topic. If committed
 * readers see it, the transaction was committed.
 *
 * @param notBefore a time no later than the record's own, from which to search for it
 */
record RecordFingerprint(String topic, int partition, long notBefore, long checksum)
    implements WireWritable {
  /** A topic may stamp records by the broker's clock, which may be behind ours. */
  private static final long CLOCK_SKEW_MILLIS = 2_000;

  static RecordFingerprint of(ProducerRecord<byte[], byte[]> record, long sentAt) {
    return new RecordFingerprint(
        record.topic(),
        record.partition(),
        sentAt - CLOCK_SKEW_MILLIS,
        checksum(record.key(), record.value(), record.headers()));
  }

  boolean matches(ConsumerRecord<byte[], byte[]> record) {
    return checksum == checksum(record.key(), record.value(), record.headers());
  }

  private static long checksum(byte @Nullable [] key, byte @Nullable [] value, Headers headers) {
    CRC32C crc = new CRC32C();
    Header part = headers.lastHeader("part");
    Stream.of(key, value, part == null ? null : part.value())
        .filter(Objects::nonNull)
        .forEach(crc::update);
    return crc.getValue();
  }

  @Override
  public void write(WireWriter out) {
    out.putText(topic).putInt(partition).putLong(notBefore).putLong(checksum);
  }

  static RecordFingerprint read(WireReader in) {
    return new RecordFingerprint(in.getText(), in.getInt(), in.getLong(), in.getLong());
  }
}
