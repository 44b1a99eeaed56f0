package io.batchmill.connectors.sink;

import static java.util.Objects.requireNonNull;

import io.batchmill.operators.feed.CheckpointDemand;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.connector.sink2.CommittingSinkWriter;
import org.apache.flink.api.connector.sink2.StatefulSinkWriter;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Writes each element as one or more Kafka records. It fails a checkpoint that would lose records,
 * because their transaction has timed out or because another writer has replaced this one.
 */
final class TopicWriter<T>
    implements StatefulSinkWriter<T, Object>, CommittingSinkWriter<T, TopicCommittable> {
  private final KafkaSinkAdapter.Writer writer;
  private final FencingToken token;
  private final CheckpointDemand checkpoint;
  private final TopicSink.RecordSerializer<T> serializer;
  private final long timeoutMillis;

  /** The last record of the open transaction; null while that is empty. */
  private @Nullable ProducerRecord<byte[], byte[]> last;

  private long firstSentAt;
  private long lastSentAt;

  TopicWriter(
      KafkaSinkAdapter.Writer writer,
      FencingToken token,
      CheckpointDemand checkpoint,
      TopicSink.RecordSerializer<T> serializer,
      Map<String, String> kafka) {
    this.writer = writer;
    this.token = token;
    this.checkpoint = checkpoint;
    this.serializer = serializer;
    String timeout =
        OutputLocation.producerSettings(kafka).get(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG);
    this.timeoutMillis = Long.parseLong(requireNonNull(timeout).strip());
  }

  @Override
  public void write(T element, Context context) throws IOException, InterruptedException {
    for (ProducerRecord<byte[], byte[]> record : serializer.serialize(element)) {
      lastSentAt = System.currentTimeMillis();
      if (last == null) {
        firstSentAt = lastSentAt;
        checkpoint.ask();
      }
      last = record;
      writer.write(record, context);
    }
  }

  @Override
  public void flush(boolean endOfInput) throws IOException, InterruptedException {
    writer.flush(endOfInput);
    if (endOfInput) {
      checkpoint.ask();
    }
  }

  @Override
  public Collection<TopicCommittable> prepareCommit() throws IOException, InterruptedException {
    token.checkHeld();
    // Kafka reports the abort of a timed-out transaction only at the next send or at the commit,
    // when the checkpoint is already complete.
    if (last != null && System.currentTimeMillis() - firstSentAt >= timeoutMillis) {
      throw new IOException(
          "no checkpoint came within transaction.timeout.ms of a write to topic "
              + last.topic()
              + ". Nothing is lost: a restart from the latest checkpoint writes it again");
    }
    List<TopicCommittable> prepared =
        writer.prepareCommit().stream()
            .map(
                open ->
                    new TopicCommittable(
                        open, RecordFingerprint.of(requireNonNull(last), lastSentAt)))
            .toList();
    last = null;
    return prepared;
  }

  /**
   * The connector initializes its next transactional id here, which would fence off a newer writer.
   */
  @Override
  public List<Object> snapshotState(long checkpointId) throws IOException {
    token.checkHeld();
    return writer.snapshotState(checkpointId);
  }

  @Override
  public void close() {
    try (token) {
      writer.close();
    }
  }
}
