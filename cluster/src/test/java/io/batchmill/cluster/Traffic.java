package io.batchmill.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Sends seeded records for every kind of input without a break. Some are late, and some broken. */
final class Traffic implements AutoCloseable {
  static final List<String> TOPICS =
      List.of("edges", "sentences", "samples", "profiles", "verdicts");
  static final int PARTITIONS = 3;
  private static final int MILLIS_PER_RECORD = 10;
  private static final int OLD_EDGES = 50_000;

  private final KafkaProducer<byte[], byte[]> producer;
  private final Random random;
  private final Thread sender = new Thread(this::sendUntilStopped, "traffic");
  private final long start = Instant.now().minusSeconds(86_400).getEpochSecond() * 1000;
  private final AtomicInteger sent = new AtomicInteger();
  private volatile long published = start;
  private volatile boolean stopped;
  private volatile Exception failure;

  Traffic(Map<String, String> kafka, long seed) {
    Map<String, Object> settings = new HashMap<>(kafka);
    settings.put(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, Integer.MAX_VALUE);
    settings.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, Integer.MAX_VALUE);
    settings.put(ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION, 1);
    settings.put(ProducerConfig.COMPRESSION_TYPE_CONFIG, "zstd");
    producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
    random = new Random(seed);
    sender.start();
  }

  /** The event time that the input has reached. */
  long time() {
    return start + (long) sent.get() * MILLIS_PER_RECORD;
  }

  /** Tells it how far the output has come. */
  void published(long time) {
    published = Math.max(published, time);
  }

  int recordsPerTopic() {
    return sent.get();
  }

  private void sendUntilStopped() {
    for (int edge = 0; edge < OLD_EDGES; edge++) {
      String value =
          "{\"relation\":\"old\",\"time\":\"1995-01-01\",\"src\":\"n%d\",\"dst\":\"n%d\"}"
              .formatted(edge % 499, edge % 503);
      send("edges", edge % PARTITIONS, start, value);
    }
    while (!stopped) {
      for (int i = 0; i < 20; i++) {
        long time = time() - random.nextInt(300);
        for (String topic : TOPICS) {
          String value = random.nextInt(200) == 0 ? "{broken" : next(topic, time);
          send(topic, random.nextInt(PARTITIONS), time, value);
        }
        sent.incrementAndGet();
      }
      // A slow machine would never work off a backlog that grows at the full rate.
      boolean farAhead = time() - published > 8_000;
      LockSupport.parkNanos(Duration.ofMillis(farAhead ? 1_000 : 100).toNanos());
    }
  }

  private String next(String topic, long time) {
    return switch (topic) {
      case "edges" ->
          "{\"src\":\"%s\",\"dst\":\"%s\",\"op\":\"%s\"}"
              .formatted(key("n"), key("n"), random.nextInt(10) == 0 ? "delete" : "add");
      case "sentences" ->
          Stream.generate(() -> key("w"))
              .limit(1 + random.nextInt(12))
              .collect(Collectors.joining(" ", "{\"text\":\"", "\"}"));
      case "profiles" ->
          random.nextInt(10) == 0
              ? "{\"node\":\"%s\",\"op\":\"delete\"}".formatted(key("n"))
              : "{\"node\":\"%s\",\"features\":[%d%s]}"
                  .formatted(key("n"), sent.get(), sent.get() % 100 == 99 ? "" : ",1");
      // Some are older than the feed's history.
      case "verdicts" ->
          "{\"node\":\"%s\",\"label\":\"c%d\",\"as-of\":%d}"
              .formatted(key("n"), random.nextInt(3), time - random.nextInt(6_000));
      default ->
          "{\"label\":\"c%d\",\"features\":[%d,%d]}"
              .formatted(random.nextInt(1 + random.nextInt(4)), sent.get(), random.nextInt(100));
    };
  }

  /** Low numbers are common, and new ones keep coming, so that dictionaries grow under faults. */
  private String key(String prefix) {
    return prefix + (int) (Math.pow(random.nextDouble(), 4) * (50 + sent.get() / 4.0));
  }

  private void send(String topic, int partition, long time, String value) {
    var unused =
        producer.send(
            new ProducerRecord<>(topic, partition, time, null, value.getBytes(UTF_8)),
            (written, refusal) -> {
              if (refusal != null) {
                failure = refusal;
              }
            });
  }

  /**
   * Ends with records that close all earlier windows and bring no new key.
   *
   * @return the start of their own window, which stays open in a job without an end
   */
  long finish() throws Exception {
    stopped = true;
    sender.join();
    long last = time() / 1000 * 1000 + 10_000;
    Map<String, String> familiar =
        Map.of(
            "edges",
            "{\"src\":\"n0\",\"dst\":\"n0\"}",
            "sentences",
            "{\"text\":\"w0\"}",
            "samples",
            "{\"label\":\"c0\",\"features\":[0,0]}",
            "profiles",
            "{\"node\":\"n0\",\"features\":[0,0]}",
            "verdicts",
            "{\"node\":\"n0\",\"label\":\"c0\"}");
    for (int partition = 0; partition < PARTITIONS; partition++) {
      for (String topic : TOPICS) {
        send(topic, partition, last, familiar.get(topic));
      }
    }
    producer.flush();
    if (failure != null) {
      throw failure;
    }
    return last;
  }

  @Override
  public void close() {
    stopped = true;
    producer.close(Duration.ofSeconds(1));
  }
}
