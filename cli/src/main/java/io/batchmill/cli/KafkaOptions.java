package io.batchmill.cli;

import io.batchmill.connectors.kafka.KafkaCluster;
import io.batchmill.operators.settings.SettingException;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that say how a command without a job file connects to Kafka. */
final class KafkaOptions {
  private static final String SERVERS = CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG;
  private static final String TIMEOUT = CommonClientConfigs.REQUEST_TIMEOUT_MS_CONFIG;

  @Option(
      names = "--bootstrap-server",
      paramLabel = "HOST:PORT",
      description = "The broker (default: 127.0.0.1:9092).")
  @Nullable String bootstrapServer;

  @Option(
      names = {"-X", "--kafka"},
      paramLabel = "KEY=VALUE",
      description = "A Kafka client setting.")
  Map<String, String> given = new HashMap<>();

  @Option(
      names = "--kafka-config",
      paramLabel = "FILE",
      description = "A properties file of Kafka client settings, for secrets.")
  @Nullable Path file;

  Map<String, String> settings() throws IOException {
    Map<String, String> settings =
        new HashMap<>(Map.of(SERVERS, "127.0.0.1:9092", TIMEOUT, "5000"));
    if (file != null) {
      if (!Files.exists(file)) {
        throw new SettingException("--kafka-config: there is no file " + file);
      }
      Properties properties = new Properties();
      try (Reader reader = Files.newBufferedReader(file)) {
        properties.load(reader);
      }
      properties.forEach((key, value) -> settings.put(key.toString(), value.toString()));
    }
    settings.putAll(given);
    if (bootstrapServer != null) {
      settings.put(SERVERS, bootstrapServer);
    }
    return settings;
  }

  /** The cluster's topics. Commands ask this first, so that a dead broker fails them quickly. */
  static Set<String> topics(Map<String, String> settings) {
    ListTopicsOptions options = new ListTopicsOptions().timeoutMs(timeoutMs(settings));
    try (KafkaCluster cluster = new KafkaCluster(settings)) {
      return cluster.call(
          "list the topics",
          admin -> {
            try {
              return admin.listTopics(options).names().get();
            } catch (ExecutionException e) {
              if (e.getCause() instanceof TimeoutException) {
                throw new IllegalStateException(
                    "no Kafka broker answers at "
                        + settings.get(SERVERS)
                        + ". Check --bootstrap-server and security.protocol, or start one with 'batchmill broker'."
                        + " For a slow broker, raise request.timeout.ms with -X");
              }
              throw e;
            }
          });
    }
  }

  static int timeoutMs(Map<String, String> settings) {
    return (Integer) ConfigDef.parseType(TIMEOUT, settings.get(TIMEOUT), ConfigDef.Type.INT);
  }
}
