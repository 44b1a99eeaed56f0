package io.batchmill.connectors.sink;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.flink.api.connector.sink2.CommittingSinkWriter;
import org.apache.flink.api.connector.sink2.StatefulSinkWriter;
import org.apache.flink.connector.kafka.sink.KafkaCommittable;
import org.apache.flink.connector.kafka.sink.KafkaWriterState;
import org.apache.flink.connector.kafka.sink.TwoPhaseCommittingStatefulSink.PrecommittingStatefulSinkWriter;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes an element as one or more records. It fails a checkpoint that would lose some: one of an
 * expired transaction, or of a writer that has a successor.
 */
final class TopicWriter<T>
    implements StatefulSinkWriter<T, KafkaWriterState>, CommittingSinkWriter<T, Transaction> {
  private static final Logger log = LoggerFactory.getLogger(TopicWriter.class);

  private final PrecommittingStatefulSinkWriter<
          ProducerRecord<byte[], byte[]>, KafkaWriterState, KafkaCommittable>
      writer;
  private final Lease lease;
  private final TopicSink.Spelling<T> spelling;
  private final long timeoutMillis;

  /** Null while the open transaction is empty. */
  private @Nullable ProducerRecord<byte[], byte[]> last;

  private long firstSentAt;
  private long lastSentAt;

  TopicWriter(
      PrecommittingStatefulSinkWriter<
              ProducerRecord<byte[], byte[]>, KafkaWriterState, KafkaCommittable>
          writer,
      Lease lease,
      TopicSink.Spelling<T> spelling,
      Map<String, String> kafka) {
    this.writer = writer;
    this.lease = lease;
    this.spelling = spelling;
    String timeout =
        OutputLocation.producerSettings(kafka).get(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG);
    this.timeoutMillis = Long.parseLong(requireNonNull(timeout).strip());
  }

  @Override
  public void write(T element, Context context) throws IOException, InterruptedException {
    for (ProducerRecord<byte[], byte[]> record : spelling.records(element)) {
      lastSentAt = System.currentTimeMillis();
      if (last == null) {
        firstSentAt = lastSentAt;
      }
      last = record;
      writer.write(record, context);
    }
  }

  @Override
  public void flush(boolean endOfInput) throws IOException, InterruptedException {
    writer.flush(endOfInput);
  }

  @Override
  public Collection<Transaction> prepareCommit() throws IOException, InterruptedException {
    lease.confirm();
    // Kafka tells of the abort only at the next send or at the commit, which is too late.
    if (last != null && System.currentTimeMillis() - firstSentAt >= timeoutMillis) {
      throw new IOException(
          "no checkpoint came within transaction.timeout.ms of a write to topic "
              + last.topic()
              + ". Nothing is lost: a restart from the latest checkpoint writes it again");
    }
    List<Transaction> prepared =
        writer.prepareCommit().stream()
            .map(open -> new Transaction(open, Witness.of(requireNonNull(last), lastSentAt)))
            .toList();
    last = null;
    return prepared;
  }

  /** The connector asks for its next transactional id here. */
  @Override
  public List<KafkaWriterState> snapshotState(long checkpointId) throws IOException {
    lease.confirm();
    return writer.snapshotState(checkpointId);
  }

  /**
   * The connector throws here if a send or its abort has failed, and Flink ends a TaskManager whose
   * cancelled task cannot close. No checkpoint holds such a send, because {@link #flush} would have
   * thrown, and the next writer aborts what is left.
   */
  @Override
  public void close() throws IllegalAccessException {
    try (lease) {
      writer.close();
    } catch (Exception e) {
      log.debug("a Kafka writer closed with records unsent", e);
    }
    // The connector leaves this open, so each restart would add a thread and its connections.
    ((Admin) FieldUtils.readField(writer, "adminClient", true)).close(Duration.ZERO);
  }
}
