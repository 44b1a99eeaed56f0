package io.batchmill.cli.demo;

import io.batchmill.connectors.kafka.KafkaCluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.serialization.StringSerializer;

/** Sends the made-up records of the demo, at most one for each millisecond of each topic. */
public final class DemoProducer implements AutoCloseable {
  private static final int PARTITIONS = 2;

  private final Map<String, DemoJob.Records> records;
  private final KafkaProducer<String, String> producer;
  private final long start;
  private final long firstTime;
  private long nextTime;

  /** Creates the topics. The timestamps start {@code history} before now. */
  public DemoProducer(DemoJob demo, Duration history) {
    records = demo.generatedRecords();
    try (KafkaCluster cluster = new KafkaCluster(demo.kafka())) {
      cluster.call(
          "create the demo's topics",
          admin ->
              admin
                  .createTopics(
                      records.keySet().stream()
                          .map(topic -> new NewTopic(topic, PARTITIONS, (short) 1))
                          .toList())
                  .all()
                  .get());
    }
    Map<String, Object> settings = new HashMap<>(demo.kafka());
    // With more in flight, a retry on a topic that was just created can arrive out of sequence.
    settings.put(ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION, 1);
    producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
    start = System.currentTimeMillis();
    firstTime = start - history.toMillis();
    nextTime = firstTime;
  }

  /**
   * Sends the records whose timestamps are in the past, and returns their number once the broker
   * has them.
   */
  public int sendHistory() throws ExecutionException, InterruptedException {
    return sendBefore(start);
  }

  public void catchUp() throws ExecutionException, InterruptedException {
    sendBefore(System.currentTimeMillis());
  }

  private int sendBefore(long end) throws ExecutionException, InterruptedException {
    List<Future<RecordMetadata>> sent = new ArrayList<>();
    for (; nextTime < end; nextTime++) {
      records.forEach(
          (topic, source) -> {
            String value = source.at(nextTime - firstTime, nextTime);
            if (value != null) {
              sent.add(
                  producer.send(
                      new ProducerRecord<>(
                          topic, (int) (nextTime % PARTITIONS), nextTime, null, value)));
            }
          });
    }
    for (Future<RecordMetadata> record : sent) {
      record.get();
    }
    return sent.size();
  }

  @Override
  public void close() {
    producer.close(Duration.ZERO);
  }
}
