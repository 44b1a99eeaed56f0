package io.batchmill.connectors.sink;

import io.batchmill.connectors.kafka.KafkaCluster;
import io.batchmill.operators.serialization.StoredSerializer;
import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.api.connector.sink2.CommitterInitContext;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.StatefulSinkWriter;
import org.apache.flink.api.connector.sink2.SupportsCommitter;
import org.apache.flink.api.connector.sink2.SupportsWriterState;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.connector.kafka.lineage.DefaultKafkaDatasetFacet;
import org.apache.flink.connector.kafka.lineage.DefaultKafkaDatasetIdentifier;
import org.apache.flink.connector.kafka.lineage.KafkaDatasetFacet;
import org.apache.flink.connector.kafka.lineage.KafkaDatasetFacetProvider;
import org.apache.flink.connector.kafka.sink.KafkaCommittable;
import org.apache.flink.connector.kafka.sink.KafkaRecordSerializationSchema;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.flink.connector.kafka.sink.KafkaWriterState;
import org.apache.flink.connector.kafka.sink.TransactionNamingStrategy;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessage;
import org.apache.flink.streaming.api.connector.sink2.SupportsPostCommitTopology;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * Flink's exactly-once Kafka sink, with a {@link TopicWriter} and a {@link TransactionCommitter}
 * around its own. Each partition must be written by one subtask only.
 */
final class TopicSink<T>
    implements Sink<T>,
        SupportsWriterState<T, KafkaWriterState>,
        SupportsCommitter<Transaction>,
        SupportsPostCommitTopology<Transaction> {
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
  interface Spelling<T> extends Serializable {
    List<ProducerRecord<byte[], byte[]>> records(T element);
  }

  private final Map<String, String> kafka;
  private final String transactionPrefix;
  private final Spelling<T> spelling;
  private final KafkaSink<ProducerRecord<byte[], byte[]>> sink;

  TopicSink(
      Map<String, String> kafka,
      String transactionPrefix,
      List<String> topics,
      Spelling<T> spelling) {
    this.kafka = kafka;
    this.transactionPrefix = transactionPrefix;
    this.spelling = spelling;
    Properties producer = new Properties();
    producer.putAll(OutputLocation.producerSettings(kafka));
    sink =
        KafkaSink.<ProducerRecord<byte[], byte[]>>builder()
            .setKafkaProducerConfig(producer)
            .setDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
            .setTransactionalIdPrefix(transactionPrefix)
            // A new id for every checkpoint would stay in the broker's memory for a week.
            .setTransactionNamingStrategy(TransactionNamingStrategy.POOLING)
            .setRecordSerializer(new AsTheyAre(topics.toArray(String[]::new)))
            .build();
  }

  @Override
  public SinkWriter<T> createWriter(WriterInitContext context) {
    return restoreWriter(context, List.of());
  }

  @Override
  public StatefulSinkWriter<T, KafkaWriterState> restoreWriter(
      WriterInitContext context, Collection<KafkaWriterState> state) {
    Lease lease =
        new Lease(
            kafka, transactionPrefix + ":lease-" + context.getTaskInfo().getIndexOfThisSubtask());
    try {
      return new TopicWriter<>(sink.restoreWriter(context, state), lease, spelling, kafka);
    } catch (RuntimeException e) {
      lease.close();
      throw e;
    }
  }

  @Override
  public SimpleVersionedSerializer<KafkaWriterState> getWriterStateSerializer() {
    return sink.getWriterStateSerializer();
  }

  @Override
  public Committer<Transaction> createCommitter(CommitterInitContext context) {
    return new TransactionCommitter(sink.createCommitter(context), kafka);
  }

  @Override
  public SimpleVersionedSerializer<Transaction> getCommittableSerializer() {
    return new StoredSerializer<>(Transaction.FORMAT, Transaction::read);
  }

  @Override
  @SuppressWarnings("unchecked") // It only places the committer beside the writer.
  public void addPostCommitTopology(DataStream<CommittableMessage<Transaction>> committed) {
    sink.addPostCommitTopology(
        (DataStream<CommittableMessage<KafkaCommittable>>) (DataStream<?>) committed);
  }

  /** Also names the topics, where the sink looks for transactions that a crash left open. */
  private static final class AsTheyAre
      implements KafkaRecordSerializationSchema<ProducerRecord<byte[], byte[]>>,
          KafkaDatasetFacetProvider {
    private static final long serialVersionUID = 1L;

    private final String[] topics;

    AsTheyAre(String[] topics) {
      this.topics = topics;
    }

    @Override
    public ProducerRecord<byte[], byte[]> serialize(
        ProducerRecord<byte[], byte[]> record, KafkaSinkContext context, Long eventTime) {
      return record;
    }

    @Override
    public Optional<KafkaDatasetFacet> getKafkaDatasetFacet() {
      return Optional.of(
          new DefaultKafkaDatasetFacet(DefaultKafkaDatasetIdentifier.ofTopics(List.of(topics))));
    }
  }
}
