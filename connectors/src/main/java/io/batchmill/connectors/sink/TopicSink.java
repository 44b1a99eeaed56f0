package io.batchmill.connectors.sink;

import io.batchmill.connectors.kafka.KafkaCluster;
import io.batchmill.operators.feed.CheckpointDemand;
import io.batchmill.operators.serialization.StoredSerializer;
import java.io.IOException;
import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.api.connector.sink2.CommitterInitContext;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.StatefulSinkWriter;
import org.apache.flink.api.connector.sink2.SupportsCommitter;
import org.apache.flink.api.connector.sink2.SupportsWriterState;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessage;
import org.apache.flink.streaming.api.connector.sink2.SupportsPostCommitTopology;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * The Flink sink that writes to topics exactly once. It wraps the Kafka connector's writer and
 * committer in a {@link TopicWriter} and a {@link TopicCommitter}, which fail the job where the
 * connector would lose records silently. Each partition must be written by one subtask only.
 *
 * <p>The writer's state belongs to the connector, and is passed on unopened as an {@code Object}.
 */
final class TopicSink<T>
    implements Sink<T>,
        SupportsWriterState<T, Object>,
        SupportsCommitter<TopicCommittable>,
        SupportsPostCommitTopology<TopicCommittable> {
  private static final long serialVersionUID = 1L;

  static final Map<String, String> PRODUCER_DEFAULTS =
      Map.of(
          ProducerConfig.MAX_BLOCK_MS_CONFIG,
          String.valueOf(KafkaCluster.JOB_TIMEOUT_SECONDS * 1000),
          // The most that a stock broker allows.
          ProducerConfig.TRANSACTION_TIMEOUT_CONFIG,
          "900000",
          // Small batches share requests, and the system sizes the socket's buffer for large ones.
          ProducerConfig.BATCH_SIZE_CONFIG,
          "262144",
          ProducerConfig.SEND_BUFFER_CONFIG,
          "-1");

  /** Turns an element into records, each with its partition set. */
  interface RecordSerializer<T> extends Serializable {
    List<ProducerRecord<byte[], byte[]>> serialize(T element);
  }

  private final Map<String, String> kafka;
  private final String transactionPrefix;
  private final RecordSerializer<T> serializer;
  private final KafkaSinkAdapter connector;

  TopicSink(
      Map<String, String> kafka,
      String transactionPrefix,
      List<String> topics,
      RecordSerializer<T> serializer) {
    this.kafka = kafka;
    this.transactionPrefix = transactionPrefix;
    this.serializer = serializer;
    this.connector =
        new KafkaSinkAdapter(OutputLocation.producerSettings(kafka), transactionPrefix, topics);
  }

  @Override
  public SinkWriter<T> createWriter(WriterInitContext context) throws IOException {
    return restoreWriter(context, List.of());
  }

  @Override
  public StatefulSinkWriter<T, Object> restoreWriter(
      WriterInitContext context, Collection<Object> state) throws IOException {
    // The id is kept at the broker, where writers of earlier releases must find the same one.
    FencingToken token =
        new FencingToken(
            kafka, transactionPrefix + ":lease-" + context.getTaskInfo().getIndexOfThisSubtask());
    try {
      return new TopicWriter<>(
          connector.restoreWriter(context, state),
          token,
          new CheckpointDemand(context.getJobInfo().getJobId()),
          serializer,
          kafka);
    } catch (IOException | RuntimeException e) {
      token.close();
      throw e;
    }
  }

  @Override
  public SimpleVersionedSerializer<Object> getWriterStateSerializer() {
    return connector.writerStateSerializer();
  }

  @Override
  public Committer<TopicCommittable> createCommitter(CommitterInitContext context) {
    return new TopicCommitter(connector.createCommitter(context), kafka);
  }

  @Override
  public SimpleVersionedSerializer<TopicCommittable> getCommittableSerializer() {
    return new StoredSerializer<>(TopicCommittable.FORMAT, TopicCommittable::read);
  }

  @Override
  public void addPostCommitTopology(DataStream<CommittableMessage<TopicCommittable>> committed) {
    connector.colocateCommitter(committed);
  }
}
