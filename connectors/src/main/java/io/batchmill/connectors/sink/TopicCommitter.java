package io.batchmill.connectors.sink;

import io.batchmill.connectors.kafka.KafkaCluster;
import io.batchmill.connectors.kafka.WrongPasswordException;
import java.io.IOException;
import java.util.Collection;
import java.util.Map;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.kafka.common.errors.InvalidPidMappingException;

/**
 * Commits Kafka transactions, and fails the job when one was lost, which the connector only logs.
 * The broker gives the same refusal for a transaction that it has aborted and, after a restore, for
 * one that was committed long ago. Only looking for the transaction's last record tells the two
 * apart.
 */
final class TopicCommitter implements Committer<TopicCommittable> {
  private final KafkaSinkAdapter.TransactionCommitter committer;
  private final Map<String, String> kafka;

  TopicCommitter(KafkaSinkAdapter.TransactionCommitter committer, Map<String, String> kafka) {
    this.committer = committer;
    this.kafka = kafka;
  }

  @Override
  public void commit(Collection<CommitRequest<TopicCommittable>> requests)
      throws IOException, InterruptedException {
    for (CommitRequest<TopicCommittable> request : requests) {
      committer.commit(request.getCommittable().transaction(), new FailureHandler(request));
    }
  }

  @Override
  public void close() throws Exception {
    committer.close();
  }

  private final class FailureHandler implements KafkaSinkAdapter.CommitListener {
    private final CommitRequest<TopicCommittable> request;

    FailureHandler(CommitRequest<TopicCommittable> request) {
      this.request = request;
    }

    @Override
    public void refused(Throwable refusal) {
      KafkaSinkAdapter.Transaction transaction = request.getCommittable().transaction();
      RecordFingerprint lastRecord = request.getCommittable().lastRecord();
      try (OutputTopicAdmin topicAdmin = new OutputTopicAdmin(KafkaCluster.forRunningJob(kafka))) {
        if (transaction.isRestored()) {
          topicAdmin.endTransactions(transaction.transactionalId());
        }
        if (topicAdmin.isMissing(lastRecord)) {
          throw new SuppressRestartsException(
              new IOException(
                  "records for topic %s are lost: Kafka aborted transaction %s, which a checkpoint counts as written. Either it outlasted transaction.timeout.ms, or another job writes to this output. Start anew with another topic"
                      .formatted(lastRecord.topic(), transaction.transactionalId()),
                  refusal));
        }
      }
      request.signalAlreadyCommitted();
    }

    @Override
    public void failed(Throwable failure) {
      WrongPasswordException.throwIfCauseOf(failure, kafka);
      // The broker has forgotten the transaction, as it does after a week.
      if (ExceptionUtils.indexOfType(failure, InvalidPidMappingException.class) >= 0) {
        refused(failure);
      } else {
        request.signalFailedWithUnknownReason(failure);
      }
    }

    @Override
    public void retryLater() {
      request.retryLater();
    }
  }
}
