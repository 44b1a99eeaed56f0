package io.batchmill.connectors.sink;

import io.batchmill.connectors.kafka.KafkaCluster;
import io.batchmill.operators.settings.SettingException;
import java.util.List;
import java.util.Map;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * Serializes batches, but refuses a split's step 0 if its topic already holds batches. The check
 * before a job starts is not enough: two jobs that start together both find the topic empty, and
 * the one that is fenced off restarts after the other has written.
 */
record FirstStepCheck(RecordEncoding encoding, Map<String, String> kafka)
    implements TopicSink.RecordSerializer<PartitionedBatch> {
  @Override
  public List<ProducerRecord<byte[], byte[]>> serialize(PartitionedBatch partitioned) {
    if (partitioned.batch().step() == 0 && partitioned.partition() == 0) {
      requireEmpty(encoding.topics().batches(partitioned.batch().split()));
    }
    return encoding.ofBatch(partitioned);
  }

  private void requireEmpty(String topic) {
    try (OutputTopicAdmin topicAdmin = new OutputTopicAdmin(KafkaCluster.forRunningJob(kafka))) {
      if (topicAdmin.holdsCommitted(topic, 1)) {
        throw new SuppressRestartsException(
            new SettingException(
                "the topic "
                    + topic
                    + " holds batches that this job's state does not know, as when another run has"
                    + " written there. Choose another output.topic"));
      }
    }
  }
}
