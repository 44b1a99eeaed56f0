package io.batchmill.cli.audit;

import static java.util.Objects.requireNonNull;

import io.batchmill.connectors.kafka.KafkaCluster;
import io.batchmill.connectors.source.InputConnector;
import io.batchmill.feed.InputDefinition;
import io.batchmill.options.OptionReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;

/** Finds out whether a feed's input topics may no longer hold exactly what the job read. */
final class InputTopics {
  private InputTopics() {}

  static Optional<String> whyChanged(
      InputConnector connector, OptionReader feed, Map<String, String> kafka) {
    List<String> topics = connector.topics();
    OptionReader input = InputDefinition.optionsAt(connector.definition().path(), feed);
    if (topics.isEmpty()) {
      return Optional.empty();
    } else if (input.has("start") && !input.isKeyword("start", "earliest")) {
      return Optional.of(
          connector.definition().key() + ".start leaves the job's first offsets unknown");
    }
    try (KafkaCluster cluster = new KafkaCluster(kafka)) {
      return cluster.call("describe the input topics", admin -> whyChanged(topics, admin));
    }
  }

  private static Optional<String> whyChanged(List<String> topics, Admin admin)
      throws ExecutionException, InterruptedException {
    Set<String> existing = admin.listTopics().names().get();
    for (String topic : topics) {
      if (!existing.contains(topic)) {
        return Optional.of("there is no topic " + topic);
      }
      TopicDescription description =
          requireNonNull(admin.describeTopics(List.of(topic)).allTopicNames().get().get(topic));
      Map<TopicPartition, OffsetSpec> starts = new HashMap<>();
      for (int partition = 0; partition < description.partitions().size(); partition++) {
        starts.put(new TopicPartition(topic, partition), OffsetSpec.earliest());
      }
      if (admin.listOffsets(starts).all().get().values().stream().anyMatch(at -> at.offset() > 0)) {
        return Optional.of("the first records of " + topic + " have been deleted");
      }
      ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
      Config config =
          requireNonNull(admin.describeConfigs(List.of(resource)).all().get().get(resource));
      if (config.get(TopicConfig.CLEANUP_POLICY_CONFIG).value().contains("compact")) {
        return Optional.of(topic + " is compacted");
      }
    }
    return Optional.empty();
  }
}
