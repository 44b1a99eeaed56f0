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

/**
 * Tells a sink writer that another has replaced it.
 *
 * <p>Kafka gives a transactional id to the producer that initialized it last, and a writer
 * initializes one at every checkpoint. A writer that wakes from a long pause would thus abort the
 * transaction of its replacement. The token is one more transactional id, which each writer
 * initializes only once, so its epoch changes exactly when a new writer starts.
 */
final class FencingToken implements AutoCloseable {
  /** How long a check stays valid. Flink takes far longer to give a writer up and start another. */
  static final long RECHECK_MILLIS = 1_000;

  private final KafkaCluster cluster;
  private final String id;
  private Holder held;
  private long checkedAt = System.currentTimeMillis();

  private record Holder(long producerId, int epoch) {}

  FencingToken(Map<String, String> kafka, String id) {
    this.cluster = KafkaCluster.forRunningJob(kafka);
    this.id = id;
    try {
      held = cluster.call("use the transactional id " + id, "Write on that id", this::acquire);
    } catch (RuntimeException e) {
      cluster.close();
      throw e;
    }
  }

  /** Throws if another writer has taken the token. */
  void checkHeld() throws IOException {
    long now = System.currentTimeMillis();
    if (Math.abs(now - checkedAt) >= RECHECK_MILLIS) {
      checkedAt = now;
      if (!cluster.call("describe the transactional id " + id, this::isHeld)) {
        throw new IOException(
            "another writer has taken over " + id + ". Does a second job write to this output?");
      }
    }
  }

  private Holder acquire(Admin admin) throws ExecutionException, InterruptedException {
    FenceProducersResult taken = admin.fenceProducers(List.of(id));
    return new Holder(taken.producerId(id).get(), taken.epochId(id).get());
  }

  private boolean isHeld(Admin admin) throws ExecutionException, InterruptedException {
    try {
      TransactionDescription now = admin.describeTransactions(List.of(id)).description(id).get();
      return held.equals(new Holder(now.producerId(), now.producerEpoch()));
    } catch (ExecutionException e) {
      if (!(e.getCause() instanceof TransactionalIdNotFoundException)) {
        throw e;
      }
      // The broker forgets an id that nobody has asked for in a week.
      held = acquire(admin);
      return true;
    }
  }

  @Override
  public void close() {
    cluster.close();
  }
}
