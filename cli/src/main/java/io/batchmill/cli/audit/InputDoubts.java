package io.batchmill.cli.audit;

import io.batchmill.connectors.kafka.KafkaCluster;
import io.batchmill.options.OptionReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;

/** Finds reasons why a topic may no longer show what the job read from it. */
final class InputDoubts {
  private InputDoubts() {}

  static Optional<String> find(List<String> topics, OptionReader input, Map<String, String> kafka) {
    if (topics.isEmpty()) {
      return Optional.empty();
    } else if (input.has("start") && !input.isKeyword("start", "earliest")) {
      return Optional.of("input.start leaves the job's first offsets unknown");
    }
    try (KafkaCluster cluster = new KafkaCluster(kafka)) {
      return cluster.call(
          "describe the input topics",
          admin -> {
            Set<String> existing = admin.listTopics().names().get();
            for (String topic : topics) {
              if (!existing.contains(topic)) {
                return Optional.of("there is no topic " + topic);
              } else if (hasLostItsStart(admin, topic)) {
                return Optional.of("the first records of " + topic + " have been deleted");
              } else if (isCompacted(admin, topic)) {
                return Optional.of(topic + " is compacted");
              }
            }
            return Optional.empty();
          });
    }
  }

  private static boolean hasLostItsStart(Admin admin, String topic)
      throws ExecutionException, InterruptedException {
    Map<TopicPartition, OffsetSpec> asked = new HashMap<>();
    admin
        .describeTopics(List.of(topic))
        .allTopicNames()
        .get()
        .values()
        .forEach(
            description ->
                description
                    .partitions()
                    .forEach(
                        partition ->
                            asked.put(
                                new TopicPartition(topic, partition.partition()),
                                OffsetSpec.earliest())));
    return admin.listOffsets(asked).all().get().values().stream()
        .anyMatch(first -> first.offset() > 0);
  }

  private static boolean isCompacted(Admin admin, String topic)
      throws ExecutionException, InterruptedException {
    return admin
        .describeConfigs(List.of(new ConfigResource(ConfigResource.Type.TOPIC, topic)))
        .all()
        .get()
        .values()
        .stream()
        .anyMatch(
            config ->
                config
                    .get(TopicConfig.CLEANUP_POLICY_CONFIG)
                    .value()
                    .contains(TopicConfig.CLEANUP_POLICY_COMPACT));
  }
}
