package io.batchmill.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jspecify.annotations.Nullable;

/** Writes hand-made records to the test broker in a transaction, which closing commits. */
public final class BatchTopicWriter implements AutoCloseable {
  private final String topic;
  private final KafkaProducer<String, byte[]> producer;

  public BatchTopicWriter(String topic) {
    this.topic = topic;
    this.producer =
        new KafkaProducer<>(
            Map.of("bootstrap.servers", TestBroker.bootstrapServers(), "transactional.id", topic),
            new StringSerializer(),
            new ByteArraySerializer());
    producer.initTransactions();
    producer.beginTransaction();
  }

  /** Sends a record. Each header is given as {@code name=value}. */
  public void send(int partition, @Nullable String key, String value, String... headers) {
    send(partition, key, value.getBytes(UTF_8), headers);
  }

  public void send(int partition, @Nullable String key, byte[] value, String... headers) {
    ProducerRecord<String, byte[]> record = new ProducerRecord<>(topic, partition, key, value);
    for (String header : headers) {
      String[] pair = header.split("=", 2);
      record.headers().add(pair[0], pair[1].getBytes(UTF_8));
    }
    // The commit fails if a send did.
    var unused = producer.send(record);
  }

  /** Leaves what was sent so far in the log, aborted. */
  public void abort() {
    producer.flush();
    producer.abortTransaction();
    producer.beginTransaction();
  }

  @Override
  public void close() {
    try (producer) {
      producer.commitTransaction();
    }
  }
}
