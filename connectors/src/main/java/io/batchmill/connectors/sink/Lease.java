package io.batchmill.connectors.sink;

import io.batchmill.connectors.kafka.KafkaCluster;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.FenceProducersResult;
import org.apache.kafka.clients.admin.TransactionDescription;
import org.apache.kafka.common.errors.TransactionalIdNotFoundException;
import org.apache.kafka.common.utils.ProducerIdAndEpoch;

/**
 * Tells a writer that it has a successor. Kafka gives a transactional id to whoever asked last, and
 * a writer asks at every checkpoint. One that wakes from a long pause would so abort its
 * successor's transaction. The lease is one more id, which a writer asks for only once.
 */
final class Lease implements AutoCloseable {
  /** Flink takes far longer to give a writer up and start another. */
  static final long TRUSTED_MILLIS = 1_000;

  private final KafkaCluster cluster;
  private final String id;
  private ProducerIdAndEpoch held;
  private long askedAt = System.currentTimeMillis();

  Lease(Map<String, String> kafka, String id) {
    this.cluster = KafkaCluster.forRunningJob(kafka);
    this.id = id;
    try {
      held = cluster.call("use the transactional id " + id, "Write on that id", this::take);
    } catch (RuntimeException e) {
      cluster.close();
      throw e;
    }
  }

  void confirm() throws IOException {
    long now = System.currentTimeMillis();
    if (Math.abs(now - askedAt) >= TRUSTED_MILLIS) {
      askedAt = now;
      if (!cluster.call("describe the transactional id " + id, this::isHeld)) {
        throw new IOException(
            "another writer has taken over " + id + ". Does a second job write to this output?");
      }
    }
  }

  private ProducerIdAndEpoch take(Admin admin) throws ExecutionException, InterruptedException {
    FenceProducersResult taken = admin.fenceProducers(List.of(id));
    return new ProducerIdAndEpoch(taken.producerId(id).get(), taken.epochId(id).get());
  }

  private boolean isHeld(Admin admin) throws ExecutionException, InterruptedException {
    try {
      TransactionDescription now = admin.describeTransactions(List.of(id)).description(id).get();
      return now.producerId() == held.producerId && now.producerEpoch() == held.epoch;
    } catch (ExecutionException e) {
      if (!(e.getCause() instanceof TransactionalIdNotFoundException)) {
        throw e;
      }
      // The broker forgets an id that nobody has asked for in a week.
      held = take(admin);
      return true;
    }
  }

  @Override
  public void close() {
    cluster.close();
  }
}
