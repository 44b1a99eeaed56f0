package io.batchmill.connectors.sink;

import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import io.batchmill.wire.WireWriter;
import java.io.IOException;
import java.io.Serializable;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.api.connector.sink2.CommitterInitContext;
import org.apache.flink.api.connector.sink2.CommittingSinkWriter;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.StatefulSinkWriter;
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
import org.apache.flink.connector.kafka.sink.TransactionNamingStrategy;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessage;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives {@link TopicSink} the writer and the committer of Flink's exactly-once {@link KafkaSink}.
 * No other class uses the Kafka connector.
 *
 * <p>It calls the connector through Flink's public Sink interfaces, and treats the writer's state
 * as opaque. Two things cannot be done through the public API: storing a transaction needs the
 * internal {@link KafkaCommittable}, and closing the admin client that the writer leaks needs
 * reflection. {@code KafkaSinkAdapterTest} lists what to check in a new version of the connector.
 */
final class KafkaSinkAdapter implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final Logger log = LoggerFactory.getLogger(KafkaSinkAdapter.class);

  /** The private field of the connector's writer that holds its admin client. */
  static final String ADMIN_FIELD = "adminClient";

  private final KafkaSink<ProducerRecord<byte[], byte[]>> sink;

  KafkaSinkAdapter(
      Map<String, String> producerSettings, String transactionPrefix, List<String> topics) {
    Properties producer = new Properties();
    producer.putAll(producerSettings);
    sink =
        KafkaSink.<ProducerRecord<byte[], byte[]>>builder()
            .setKafkaProducerConfig(producer)
            .setDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
            .setTransactionalIdPrefix(transactionPrefix)
            // A new id for every checkpoint would stay in the broker's memory for a week.
            .setTransactionNamingStrategy(TransactionNamingStrategy.POOLING)
            .setRecordSerializer(new IdentitySchema(List.copyOf(topics)))
            .build();
  }

  /** Starts a writer, which first aborts the open transactions that its state does not name. */
  Writer restoreWriter(WriterInitContext context, Collection<Object> state) throws IOException {
    TimerlessContext timerless = new TimerlessContext(context);
    var writer = withOpaqueState().restoreWriter(timerless, state);
    try {
      // The writer needs its admin client only to start, and would never close it.
      ((Admin) FieldUtils.readField(writer, ADMIN_FIELD, true)).close(Duration.ZERO);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
    return new Writer(writer, timerless);
  }

  SimpleVersionedSerializer<Object> writerStateSerializer() {
    return withOpaqueState().getWriterStateSerializer();
  }

  @SuppressWarnings("unchecked") // The state only ever goes back to the connector.
  private SupportsWriterState<ProducerRecord<byte[], byte[]>, Object> withOpaqueState() {
    SupportsWriterState<ProducerRecord<byte[], byte[]>, ?> stateful = sink;
    return (SupportsWriterState<ProducerRecord<byte[], byte[]>, Object>) stateful;
  }

  TransactionCommitter createCommitter(CommitterInitContext context) {
    return new TransactionCommitter(sink.createCommitter(context));
  }

  /** Places each committer in the slot of its writer, because the two share their producers. */
  @SuppressWarnings("unchecked") // The connector adds no operator, so it sees no element.
  void colocateCommitter(DataStream<?> committed) {
    sink.addPostCommitTopology((DataStream<CommittableMessage<KafkaCommittable>>) committed);
  }

  /** A Kafka transaction that is flushed and awaits its commit. */
  static final class Transaction implements WireWritable {
    private final KafkaCommittable committable;

    private Transaction(KafkaCommittable committable) {
      this.committable = committable;
    }

    String transactionalId() {
      return committable.getTransactionalId();
    }

    /** Whether it was read from a checkpoint, and so has no running producer. */
    boolean isRestored() {
      return committable.getProducer().isEmpty();
    }

    @Override
    public void write(WireWriter out) {
      out.putLong(committable.getProducerId())
          .putInt(committable.getEpoch())
          .putText(transactionalId());
    }

    static Transaction read(WireReader in) {
      return new Transaction(
          new KafkaCommittable(in.getLong(), (short) in.getInt(), in.getText(), null));
    }
  }

  /** The connector's writer, which keeps one transaction open between two checkpoints. */
  static final class Writer
      implements StatefulSinkWriter<ProducerRecord<byte[], byte[]>, Object>,
          CommittingSinkWriter<ProducerRecord<byte[], byte[]>, Transaction> {
    private final StatefulSinkWriter<ProducerRecord<byte[], byte[]>, Object> writer;
    private final TimerlessContext timers;

    private Writer(
        StatefulSinkWriter<ProducerRecord<byte[], byte[]>, Object> writer,
        TimerlessContext timers) {
      this.timers = timers;
      this.writer = writer;
    }

    @Override
    public void write(ProducerRecord<byte[], byte[]> record, SinkWriter.Context context)
        throws IOException, InterruptedException {
      writer.write(record, context);
    }

    @Override
    public void flush(boolean endOfInput) throws IOException, InterruptedException {
      writer.flush(endOfInput);
      timers.fireTimers();
    }

    /** Returns the open transaction, or nothing if it has no records. */
    @Override
    public List<Transaction> prepareCommit() throws IOException, InterruptedException {
      return ((CommittingSinkWriter<?, ?>) writer)
          .prepareCommit().stream().map(open -> new Transaction((KafkaCommittable) open)).toList();
    }

    /** Also initializes the transactional id of the next transaction. */
    @Override
    public List<Object> snapshotState(long checkpointId) throws IOException {
      return writer.snapshotState(checkpointId);
    }

    @Override
    public void close() {
      try {
        writer.close();
      } catch (Exception e) {
        // The connector throws if a send or its abort has failed, and Flink ends a TaskManager
        // whose cancelled task cannot close. No checkpoint holds such a send, because flush would
        // have thrown, and the next writer aborts what is left.
        log.debug("a Kafka writer closed with records unsent", e);
      }
    }
  }

  /** Is told why a commit did not succeed. */
  interface CommitListener {
    /** The failure is retriable. */
    void retryLater();

    /** The broker has fenced the producer, or has no such transaction open. */
    void refused(Throwable refusal);

    void failed(Throwable failure);
  }

  /** The connector's committer. */
  static final class TransactionCommitter implements AutoCloseable {
    private final Committer<KafkaCommittable> committer;

    private TransactionCommitter(Committer<KafkaCommittable> committer) {
      this.committer = committer;
    }

    void commit(Transaction transaction, CommitListener listener)
        throws IOException, InterruptedException {
      committer.commit(List.of(new Request(transaction.committable, listener)));
    }

    @Override
    public void close() throws Exception {
      committer.close();
    }
  }

  private record Request(KafkaCommittable committable, CommitListener listener)
      implements Committer.CommitRequest<KafkaCommittable> {
    @Override
    public KafkaCommittable getCommittable() {
      return committable;
    }

    @Override
    public void retryLater() {
      listener.retryLater();
    }

    @Override
    public void signalFailedWithKnownReason(Throwable refusal) {
      listener.refused(refusal);
    }

    @Override
    public void signalFailedWithUnknownReason(Throwable failure) {
      listener.failed(failure);
    }

    @Override
    public void signalAlreadyCommitted() {}

    @Override
    public int getNumberOfRetries() {
      throw new UnsupportedOperationException("the Kafka connector now counts retries");
    }

    @Override
    public void updateAndRetryLater(KafkaCommittable updated) {
      throw new UnsupportedOperationException("the Kafka connector now updates committables");
    }
  }

  /**
   * Passes records on unchanged, and names the topics in which the writer looks for open
   * transactions.
   */
  private record IdentitySchema(List<String> topics)
      implements KafkaRecordSerializationSchema<ProducerRecord<byte[], byte[]>>,
          KafkaDatasetFacetProvider {
    @Override
    public ProducerRecord<byte[], byte[]> serialize(
        ProducerRecord<byte[], byte[]> record, KafkaSinkContext context, @Nullable Long eventTime) {
      return record;
    }

    @Override
    public Optional<KafkaDatasetFacet> getKafkaDatasetFacet() {
      return Optional.of(
          new DefaultKafkaDatasetFacet(DefaultKafkaDatasetIdentifier.ofTopics(topics)));
    }
  }
}
