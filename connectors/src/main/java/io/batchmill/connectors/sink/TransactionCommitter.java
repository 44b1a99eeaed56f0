package io.batchmill.connectors.sink;

import io.batchmill.connectors.kafka.KafkaCluster;
import io.batchmill.connectors.kafka.WrongPasswordException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.connector.kafka.sink.KafkaCommittable;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.kafka.common.errors.InvalidPidMappingException;

/**
 * Fails the job when a transaction was lost, which the connector only logs. The broker refuses the
 * commit of an aborted transaction and, after a restore, that of one committed long ago in the same
 * words, so the topic itself has to tell them apart.
 */
final class TransactionCommitter implements Committer<Transaction> {
  private final Committer<KafkaCommittable> committer;
  private final Map<String, String> kafka;

  TransactionCommitter(Committer<KafkaCommittable> committer, Map<String, String> kafka) {
    this.committer = committer;
    this.kafka = kafka;
  }

  @Override
  public void commit(Collection<CommitRequest<Transaction>> requests)
      throws IOException, InterruptedException {
    List<CommitRequest<KafkaCommittable>> checked = new ArrayList<>();
    requests.forEach(request -> checked.add(new CheckedRequest(request)));
    committer.commit(checked);
  }

  @Override
  public void close() throws Exception {
    committer.close();
  }

  private final class CheckedRequest implements CommitRequest<KafkaCommittable> {
    private final CommitRequest<Transaction> request;

    CheckedRequest(CommitRequest<Transaction> request) {
      this.request = request;
    }

    @Override
    public void signalFailedWithKnownReason(Throwable refusal) {
      Transaction transaction = request.getCommittable();
      try (Brokers brokers = new Brokers(KafkaCluster.forRunningJob(kafka))) {
        if (getCommittable().getProducer().isEmpty()) {
          brokers.settle(getCommittable().getTransactionalId());
        }
        if (brokers.lacks(transaction.witness())) {
          throw new SuppressRestartsException(
              new IOException(
                  "records for topic %s are lost: Kafka aborted transaction %s, which a checkpoint counts as written. Either it outlasted transaction.timeout.ms, or another job writes to this output. Start anew with another topic"
                      .formatted(
                          transaction.witness().topic(),
                          transaction.committable().getTransactionalId()),
                  refusal));
        }
      }
      request.signalAlreadyCommitted();
    }

    @Override
    public void signalFailedWithUnknownReason(Throwable failure) {
      WrongPasswordException.throwIfCauseOf(failure, kafka);
      // The broker has forgotten the transaction, as it does after a week.
      if (ExceptionUtils.indexOfType(failure, InvalidPidMappingException.class) >= 0) {
        signalFailedWithKnownReason(failure);
      } else {
        request.signalFailedWithUnknownReason(failure);
      }
    }

    @Override
    public KafkaCommittable getCommittable() {
      return request.getCommittable().committable();
    }

    @Override
    public int getNumberOfRetries() {
      return request.getNumberOfRetries();
    }

    @Override
    public void retryLater() {
      request.retryLater();
    }

    @Override
    public void updateAndRetryLater(KafkaCommittable updated) {
      request.updateAndRetryLater(new Transaction(updated, request.getCommittable().witness()));
    }

    @Override
    public void signalAlreadyCommitted() {
      request.signalAlreadyCommitted();
    }
  }
}
