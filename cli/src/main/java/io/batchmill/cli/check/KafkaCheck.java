package io.batchmill.cli.check;

import static java.util.Objects.requireNonNull;

import io.batchmill.connectors.kafka.KafkaCluster;
import io.batchmill.connectors.sink.CleanupPolicyCheck;
import io.batchmill.connectors.sink.OutputLocation;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.UnsupportedVersionException;

/**
 * Checks a job's topics and producer settings against the permissions and limits of its Kafka
 * cluster.
 */
final class KafkaCheck {
  /** The bytes allowed for the key, the headers and the framing of a record. */
  private static final int RECORD_OVERHEAD = 256;

  private final Map<String, String> kafka;
  private final Map<String, String> producer;
  private final Set<String> topics;

  /** The settings that the job's user may read. */
  private final Map<ConfigResource, Config> settings;

  private final ConfigResource broker;

  KafkaCheck(Map<String, String> kafka, List<OutputLocation> outputs) {
    this.kafka = kafka;
    producer = OutputLocation.producerSettings(kafka);
    try (KafkaCluster cluster = new KafkaCluster(kafka)) {
      topics = cluster.call("list the topics", admin -> admin.listTopics().names().get());
      broker =
          new ConfigResource(
              ConfigResource.Type.BROKER,
              cluster.call(
                  "list the brokers",
                  admin -> admin.describeCluster().nodes().get().iterator().next().idString()));
      List<ConfigResource> resources =
          Stream.concat(
                  Stream.of(broker),
                  outputs.stream()
                      .flatMap(output -> output.batches().values().stream())
                      .filter(topics::contains)
                      .map(KafkaCheck::topic))
              .toList();
      settings = cluster.describeConfigs(resources);
    }
  }

  boolean has(String topic) {
    return topics.contains(topic);
  }

  /**
   * Asks the broker, because a consumer of an empty topic would not notice a missing permission.
   */
  void requireReadPermission(String topic) throws IOException {
    try (KafkaCluster cluster = new KafkaCluster(kafka)) {
      if (cluster.describeTopics(List.of(topic), "Read").isEmpty()) {
        return;
      }
      DescribeTopicsOptions withRights =
          new DescribeTopicsOptions().includeAuthorizedOperations(true);
      Map<String, TopicDescription> found =
          cluster.call(
              "look up the rights to " + topic,
              admin -> admin.describeTopics(List.of(topic), withRights).allTopicNames().get());
      Set<AclOperation> rights = requireNonNull(found.get(topic)).authorizedOperations();
      // This call needed Describe, so a list without it means that the broker does not report
      // permissions.
      if (rights != null
          && rights.contains(AclOperation.DESCRIBE)
          && !rights.contains(AclOperation.READ)) {
        throw new IOException(KafkaCluster.missingPermission("Read on the topic " + topic));
      }
    }
  }

  void checkCleanup(OutputLocation output, String subject, Checklist checklist) {
    try (KafkaCluster cluster = new KafkaCluster(kafka)) {
      CleanupPolicyCheck.warnings(cluster, output)
          .forEach(warning -> checklist.warning(subject, warning));
    }
    if (output.batches().values().stream()
        .anyMatch(name -> has(name) && !settings.containsKey(topic(name)))) {
      checklist.warning(
          subject, "not checked: cleanup.policy, which needs the right DescribeConfigs");
    }
  }

  void checkTransactions(Duration checkpointInterval, Checklist checklist) {
    if (isTooOldForTheSink()) {
      checklist.problem(
          "transactions", "the broker cannot list them; a topic as output needs Kafka 3.0");
      return;
    }
    long timeout = producerSetting(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG);
    Optional<Long> maxTimeout = limit(broker, "transaction.max.timeout.ms");
    if (maxTimeout.isEmpty()) {
      checklist.warning(
          "transactions",
          "not checked, as the broker does not show its transaction.max.timeout.ms");
    } else if (timeout > maxTimeout.get()) {
      checklist.problem(
          "transactions",
          "the broker refuses a transaction.timeout.ms of "
              + timeout
              + "; set it to at most "
              + maxTimeout.get()
              + " under kafka, or raise the broker's transaction.max.timeout.ms");
    } else {
      checklist.ok("transactions", "the broker allows a timeout of " + timeout + " ms");
    }
    if (timeout <= checkpointInterval.toMillis()) {
      checklist.problem(
          "transactions",
          "they would time out after "
              + timeout
              + " ms, before the checkpoint that commits them, which comes every "
              + checkpointInterval.toMillis()
              + " ms");
    }
  }

  private boolean isTooOldForTheSink() {
    try (KafkaCluster cluster = new KafkaCluster(kafka)) {
      return cluster.call(
          "list the transactions",
          admin -> {
            try {
              admin
                  .listTransactions(
                      new ListTransactionsOptions().filterStates(List.of(TransactionState.ONGOING)))
                  .all()
                  .get();
              return false;
            } catch (ExecutionException e) {
              return ExceptionUtils.indexOfType(e, UnsupportedVersionException.class) >= 0;
            }
          });
    }
  }

  /** A batch is cut into parts of a fixed size, so only a limit below that can refuse one. */
  void checkMessageSize(
      OutputLocation output, BatchSize size, String subject, Checklist checklist) {
    Map<String, Optional<Long>> limits = new LinkedHashMap<>();
    for (String key :
        List.of(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, ProducerConfig.BUFFER_MEMORY_CONFIG)) {
      limits.put("kafka." + key, Optional.of(producerSetting(key)));
    }
    for (String name : output.batches().values()) {
      if (has(name)) {
        limits.put(
            "max.message.bytes of " + name,
            limit(topic(name), TopicConfig.MAX_MESSAGE_BYTES_CONFIG));
      } else {
        limits.put("the broker's message.max.bytes", limit(broker, "message.max.bytes"));
      }
    }
    long needed = OutputLocation.PART_BYTES + RECORD_OVERHEAD;
    limits.forEach(
        (name, limit) -> {
          if (limit.isEmpty()) {
            checklist.warning(subject, "not checked: " + name + ", which the broker does not show");
          } else if (limit.get() < needed) {
            String advice =
                " would be refused, as " + name + " is " + limit.get() + "; raise it to " + needed;
            if (size.bytes() + RECORD_OVERHEAD > limit.get()) {
              checklist.problem(subject, "a full batch" + advice);
            } else {
              checklist.warning(subject, "a batch well above the estimate" + advice);
            }
          }
        });
  }

  private long producerSetting(String key) {
    ConfigDef.ConfigKey known = requireNonNull(ProducerConfig.configDef().configKeys().get(key));
    return ((Number)
            (producer.containsKey(key)
                ? ConfigDef.parseType(key, producer.get(key), known.type)
                : known.defaultValue))
        .longValue();
  }

  private Optional<Long> limit(ConfigResource resource, String key) {
    return Optional.ofNullable(settings.get(resource))
        .map(config -> config.get(key))
        .map(ConfigEntry::value)
        .map(Long::parseLong);
  }

  private static ConfigResource topic(String name) {
    return new ConfigResource(ConfigResource.Type.TOPIC, name);
  }
}
