package io.batchmill.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * Sends each line as one record, blank ones too, to a topic's partitions in turn. The bytes go out
 * as they are, so that the job decides whether they are valid.
 */
final class LinePublisher implements AutoCloseable {
  private static final String BYTE_ORDER_MARK = new String("\uFEFF".getBytes(UTF_8), ISO_8859_1);
  private static final int BUFFER = 8192;

  private record SendFailure(long line, Exception cause) {}

  private final String topic;
  private final int limit;
  private final KafkaProducer<byte[], byte[]> producer;
  private final AtomicLong delivered = new AtomicLong();
  private final AtomicReference<SendFailure> firstFailure = new AtomicReference<>();

  LinePublisher(Map<String, String> kafka, String topic) {
    int timeout = KafkaOptions.timeoutMs(kafka);
    Map<String, Object> settings = new HashMap<>(kafka);
    settings.putIfAbsent(ProducerConfig.MAX_BLOCK_MS_CONFIG, 3L * timeout);
    settings.putIfAbsent(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, 3 * timeout);
    // With more in flight, a retry on a topic that was just created can arrive out of sequence.
    settings.putIfAbsent(ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION, 1);
    settings.putIfAbsent(ProducerConfig.BATCH_SIZE_CONFIG, 256 << 10);
    settings.put(ProducerConfig.KEY_SERIALIZER_CLASS_CONFIG, ByteArraySerializer.class);
    settings.put(ProducerConfig.VALUE_SERIALIZER_CLASS_CONFIG, ByteArraySerializer.class);
    this.topic = topic;
    this.limit = new ProducerConfig(settings).getInt(ProducerConfig.MAX_REQUEST_SIZE_CONFIG);
    this.producer = new KafkaProducer<>(settings);
  }

  int partitions() {
    return producer.partitionsFor(topic).size();
  }

  /** Returns the number of lines once the broker has them all. */
  long publish(InputStream in) throws IOException {
    int partitions = partitions();
    LimitedInputStream limited = new LimitedInputStream(in);
    // Latin-1 maps each byte to one character and back.
    BufferedReader lines = new BufferedReader(new InputStreamReader(limited, ISO_8859_1), BUFFER);
    for (long number = 1; firstFailure.get() == null; number++) {
      limited.left = limit + 2L * BUFFER;
      String line = lines.readLine();
      if (line == null) {
        break;
      } else if (line.length() > limit) {
        String problem = "it is longer than max.request.size, " + limit + " bytes";
        firstFailure.compareAndSet(
            null, new SendFailure(number, new RecordTooLargeException(problem)));
      } else {
        boolean hasByteOrderMark = number == 1 && line.startsWith(BYTE_ORDER_MARK);
        send(
            number, hasByteOrderMark ? line.substring(BYTE_ORDER_MARK.length()) : line, partitions);
      }
    }
    producer.flush();
    SendFailure first = firstFailure.get();
    if (first != null) {
      throw new IllegalStateException(
          String.format(
              Locale.ROOT,
              "%s got only %,d of the lines, because line %d was not delivered",
              topic,
              delivered.get(),
              first.line()),
          first.cause());
    }
    return delivered.get();
  }

  private void send(long number, String line, int partitions) {
    int partition = (int) ((number - 1) % partitions);
    var unused =
        producer.send(
            new ProducerRecord<>(topic, partition, null, line.getBytes(ISO_8859_1)),
            (where, failure) -> {
              if (failure == null) {
                delivered.incrementAndGet();
              } else {
                firstFailure.compareAndSet(null, new SendFailure(number, failure));
              }
            });
  }

  @Override
  public void close() {
    producer.close();
  }

  /** Ends after a number of bytes, so that an endless line cannot fill the memory. */
  private static final class LimitedInputStream extends FilterInputStream {
    long left;

    LimitedInputStream(InputStream in) {
      super(in);
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      int read = left <= 0 ? -1 : in.read(bytes, offset, length);
      left -= read;
      return read;
    }
  }
}
