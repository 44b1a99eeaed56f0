package io.batchmill.connectors.sink;

import static org.apache.kafka.common.config.TopicConfig.CLEANUP_POLICY_COMPACT;
import static org.apache.kafka.common.config.TopicConfig.CLEANUP_POLICY_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.CLEANUP_POLICY_DELETE;
import static org.apache.kafka.common.config.TopicConfig.MIN_COMPACTION_LAG_MS_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.RETENTION_BYTES_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.RETENTION_MS_CONFIG;

import io.batchmill.connectors.kafka.KafkaCluster;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;

/** Finds the settings by which Kafka's own cleanup would damage a feed's output topics. */
public final class CleanupPolicyCheck {
  private CleanupPolicyCheck() {}

  /**
   * Returns a warning for each topic in danger. It passes over topics that do not exist, or whose
   * settings the user may not read.
   */
  public static List<String> warnings(KafkaCluster cluster, OutputLocation output) {
    List<ConfigResource> topics =
        Stream.of(
                output.batches().values().stream(),
                Stream.of(output.dictionary(), output.rejected()),
                output.features().stream().map(OutputLocation.Features::name))
            .flatMap(names -> names)
            .map(name -> new ConfigResource(ConfigResource.Type.TOPIC, name))
            .toList();
    Map<ConfigResource, Config> settings = cluster.describeConfigs(topics);
    List<String> warnings = new ArrayList<>();
    for (ConfigResource topic : topics) {
      Optional.ofNullable(settings.get(topic))
          .flatMap(config -> warning(topic.name(), config, output))
          .ifPresent(warnings::add);
    }
    return warnings;
  }

  /** Returns a warning for each existing topic that lacks the retention of the job file. */
  static List<String> otherRetentions(KafkaCluster cluster, List<String> topics, long millis) {
    List<String> warnings = new ArrayList<>();
    cluster
        .describeConfigs(
            topics.stream()
                .map(name -> new ConfigResource(ConfigResource.Type.TOPIC, name))
                .toList())
        .forEach(
            (topic, config) -> {
              String present = value(config, RETENTION_MS_CONFIG);
              if (!present.equals(Long.toString(millis))) {
                warnings.add(
                    "the topic %s keeps its retention.ms=%s, as output.retention is for new topics only; set it to %d there"
                        .formatted(topic.name(), present, millis));
              }
            });
    return warnings;
  }

  private static Optional<String> warning(String topic, Config config, OutputLocation output) {
    String policy = value(config, CLEANUP_POLICY_CONFIG);
    String has = "the topic " + topic + " has cleanup.policy=" + policy;
    Optional<OutputLocation.Features> features =
        output.features().filter(each -> each.name().equals(topic));
    if (features.isPresent()) {
      return harmToFeatures(config, features.get().history()).map(harm -> has + harm);
    } else if (topic.equals(output.dictionary())) {
      String limits = deletionLimits(config);
      return !limits.isEmpty()
          ? Optional.of(
              has
                  + limits
                  + ", so Kafka will delete entries of the dictionary, which are published only"
                  + " once, and their ids will lose their meaning; set cleanup.policy=compact on"
                  + " it")
          : Optional.empty();
    } else if (!policy.contains(CLEANUP_POLICY_COMPACT)) {
      return Optional.empty();
    }
    String harm =
        topic.equals(output.rejected())
            ? "refuse rejected records, which have no key, and the first will fail the job"
            : "keep only the last part of each batch over 1 MB, as the parts share a key";
    return Optional.of(has + ", so Kafka will " + harm + "; set cleanup.policy=delete on it");
  }

  private static Optional<String> harmToFeatures(Config config, long history) {
    String policy = value(config, CLEANUP_POLICY_CONFIG);
    String lag = value(config, MIN_COMPACTION_LAG_MS_CONFIG);
    if (!deletionLimits(config).isEmpty()) {
      return Optional.of(
          deletionLimits(config)
              + ", so Kafka will delete features that have not changed since, and readers will fail; set cleanup.policy=compact on it");
    } else if (!policy.contains(CLEANUP_POLICY_COMPACT)) {
      return Optional.of(
          ", so a new reader must load every change that there has ever been; set cleanup.policy=compact on it");
    } else if (lag.matches("\\d+") && Long.parseLong(lag) <= history) {
      return Optional.of(
          " and min.compaction.lag.ms="
              + lag
              + ", so Kafka will drop replaced features that batches still need, and readers will fail; set that to "
              + history
              + " plus the milliseconds that a trainer may be behind");
    }
    return Optional.empty();
  }

  /**
   * The settings by which Kafka deletes old records, each after " and "; empty if it deletes none.
   */
  private static String deletionLimits(Config config) {
    return Stream.of(RETENTION_MS_CONFIG, RETENTION_BYTES_CONFIG)
        .filter(key -> value(config, CLEANUP_POLICY_CONFIG).contains(CLEANUP_POLICY_DELETE))
        .filter(key -> value(config, key).matches("\\d+"))
        .map(key -> " and " + key + "=" + value(config, key))
        .collect(Collectors.joining());
  }

  private static String value(Config config, String key) {
    return Optional.ofNullable(config.get(key)).map(ConfigEntry::value).orElse("");
  }
}
