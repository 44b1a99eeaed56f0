package io.batchmill.connectors.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.batchmill.batch.Batch;
import io.batchmill.batch.Note;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Turns batches and notes into Kafka records, and cuts large values into parts. The records have no
 * timestamp, so the producer adds its own.
 */
record RecordEncoding(TopicNames topics) implements Serializable {
  /** Leaves room under a stock broker's 1 MiB for the key, headers and framing. */
  static final int PART_BYTES = 1_000_000;

  List<ProducerRecord<byte[], byte[]>> ofBatch(PartitionedBatch partitioned) {
    Batch batch = partitioned.batch();
    List<ProducerRecord<byte[], byte[]>> records =
        inParts(
            topics.batches(batch.split()),
            partitioned.partition(),
            decimal(batch.step()),
            batch.bytes());
    for (ProducerRecord<byte[], byte[]> record : records) {
      record.headers().add("partitions", decimal(partitioned.partitions()));
      if (batch.isEnd()) {
        record.headers().add("end", decimal(batch.step()));
      }
    }
    return records;
  }

  /**
   * Dictionary entries, features and rejected records go to partition 0, so that they stay in
   * order. Topics get no summary.
   */
  List<ProducerRecord<byte[], byte[]>> ofNote(Note note) {
    byte[] json = note.json().getBytes(UTF_8);
    return switch (note.kind()) {
      case DICTIONARY ->
          List.of(new ProducerRecord<>(topics.dictionary(), 0, note.key().getBytes(UTF_8), json));
      case REJECTED -> inParts(topics.rejected(), 0, null, json);
      case FEATURES ->
          List.of(new ProducerRecord<>(topics.features(), 0, note.key().getBytes(UTF_8), json));
      case SUMMARY -> List.of();
    };
  }

  private static List<ProducerRecord<byte[], byte[]>> inParts(
      String topic, int partition, byte @Nullable [] key, byte[] value) {
    if (value.length <= PART_BYTES) {
      return List.of(new ProducerRecord<>(topic, partition, key, value));
    }
    int parts = (value.length - 1) / PART_BYTES + 1;
    List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
    for (int part = 0; part < parts; part++) {
      int from = part * PART_BYTES;
      byte[] slice =
          Arrays.copyOfRange(value, from, from + Math.min(PART_BYTES, value.length - from));
      ProducerRecord<byte[], byte[]> record = new ProducerRecord<>(topic, partition, key, slice);
      record.headers().add("part", decimal(part)).add("parts", decimal(parts));
      records.add(record);
    }
    return records;
  }

  private static byte[] decimal(long number) {
    return Long.toString(number).getBytes(UTF_8);
  }
}
