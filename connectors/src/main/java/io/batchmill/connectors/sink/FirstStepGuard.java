package io.batchmill.connectors.sink;

import io.batchmill.connectors.kafka.KafkaCluster;
import io.batchmill.operators.settings.SettingException;
import java.util.List;
import java.util.Map;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * Spells batches, but refuses a split's step 0 if its topic already has one. Two jobs that start
 * together both find the topic empty, and the one that loses its lease restarts after the other.
 */
record FirstStepGuard(KafkaRecords spelling, Map<String, String> kafka)
    implements TopicSink.Spelling<Addressed> {
  @Override
  public List<ProducerRecord<byte[], byte[]>> records(Addressed addressed) {
    if (addressed.batch().step() == 0 && addressed.partition() == 0) {
      requireEmpty(spelling.topics().batches(addressed.batch().split()));
    }
    return spelling.ofBatch(addressed);
  }

  private void requireEmpty(String topic) {
    try (Brokers brokers = new Brokers(KafkaCluster.forRunningJob(kafka))) {
      if (brokers.holdsCommitted(topic, 1)) {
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
