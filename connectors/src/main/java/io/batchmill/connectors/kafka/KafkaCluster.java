package io.batchmill.connectors.kafka;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.SaslConfigs;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.SslAuthenticationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * Makes short requests to a Kafka cluster. They time out, and a failure is thrown as an {@link
 * UncheckedIOException} whose message says what to check and holds no secret.
 */
public final class KafkaCluster implements AutoCloseable {
  /**
   * How long a running job waits for a broker that stalls. It equals Kafka's default
   * delivery.timeout.ms.
   */
  public static final int JOB_TIMEOUT_SECONDS = 120;

  private static final int TIMEOUT_SECONDS = 8;

  private final Map<String, Object> settings;
  private final int timeoutSeconds;
  private final SharedAdmin shared;
  private final Admin admin;
  private final AtomicBoolean closed = new AtomicBoolean();

  /** A request that is made with an admin client. */
  public interface AdminCall<T> {
    T apply(Admin admin) throws ExecutionException, InterruptedException;
  }

  public KafkaCluster(Map<String, String> kafka) {
    this(kafka, TIMEOUT_SECONDS);
  }

  /**
   * Connects with the longer timeout of a running job, which waits out an outage as its producers
   * do.
   */
  public static KafkaCluster forRunningJob(Map<String, String> kafka) {
    return new KafkaCluster(kafka, JOB_TIMEOUT_SECONDS);
  }

  private KafkaCluster(Map<String, String> kafka, int timeoutSeconds) {
    this.timeoutSeconds = timeoutSeconds;
    settings = new HashMap<>(kafka);
    settings.put(CommonClientConfigs.DEFAULT_API_TIMEOUT_MS_CONFIG, timeoutSeconds * 1000);
    settings.put(CommonClientConfigs.REQUEST_TIMEOUT_MS_CONFIG, TIMEOUT_SECONDS * 1000);
    try {
      shared = SharedAdmin.acquire(settings);
      admin = shared.admin;
    } catch (KafkaException e) {
      if (ExceptionUtils.getRootCause(e) instanceof ConfigException wrong) {
        throw wrong;
      }
      throw failure("connect", e);
    }
  }

  /** A consumer outside any group, which sees committed records only and creates no topic. */
  public static KafkaConsumer<byte[], byte[]> consumer(
      Map<String, ?> settings, String offsetReset) {
    Map<String, Object> config = new HashMap<>(settings);
    config.remove(ConsumerConfig.GROUP_ID_CONFIG);
    config.remove(ConsumerConfig.GROUP_PROTOCOL_CONFIG);
    config.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
    config.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
    config.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
    config.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, offsetReset);
    return new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
  }

  /**
   * Makes a request and waits for its result.
   *
   * @param purpose completes "cannot ..." in the message of a failure
   */
  public <T> T call(String purpose, AdminCall<T> request) {
    return call(purpose, "a right", request);
  }

  /**
   * Makes a request. If the broker denies it, {@code permission} completes "the user lacks ...".
   */
  public <T> T call(String purpose, String permission, AdminCall<T> request) {
    try {
      return request.apply(admin);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw failure(purpose, e);
    } catch (ExecutionException | KafkaException e) {
      throw ExceptionUtils.getRootCause(e) instanceof AuthorizationException denied
          ? failure(
              purpose,
              missingPermission(permission) + " (" + denied.getMessage() + ")",
              IOException::new)
          : failure(purpose, e);
    }
  }

  /** Words the message for a missing permission, such as "Read on the topic edges". */
  public static String missingPermission(String permission) {
    return "the user lacks " + permission + "; grant it with an ACL";
  }

  /**
   * Describes those of the topics that exist, in the order given. Listing all topics would not do,
   * because Kafka leaves out those that the user may not see, as if they were missing.
   *
   * @param permissions what the caller will need on them, such as "Read"
   */
  public Map<String, TopicDescription> describeTopics(
      Collection<String> topics, String permissions) {
    Map<String, KafkaFuture<TopicDescription>> answers =
        admin.describeTopics(topics).topicNameValues();
    Map<String, TopicDescription> found = new LinkedHashMap<>();
    for (String topic : topics) {
      call(
              "look up the topic " + topic,
              permissions + " on that topic",
              unused ->
                  emptyIf(
                      UnknownTopicOrPartitionException.class::isInstance,
                      requireNonNull(answers.get(topic))))
          .ifPresent(description -> found.put(topic, description));
    }
    return found;
  }

  /** The settings of those topics and brokers that exist, and that the user may see. */
  public Map<ConfigResource, Config> describeConfigs(Collection<ConfigResource> resources) {
    Predicate<Throwable> hidden =
        failure ->
            failure instanceof AuthorizationException
                || failure instanceof UnknownTopicOrPartitionException;
    Map<ConfigResource, Config> found = new HashMap<>();
    admin
        .describeConfigs(resources)
        .values()
        .forEach(
            (resource, answer) ->
                call("read the settings of " + resource.name(), unused -> emptyIf(hidden, answer))
                    .ifPresent(config -> found.put(resource, config)));
    return found;
  }

  private static <T> Optional<T> emptyIf(Predicate<Throwable> absent, KafkaFuture<T> answer)
      throws ExecutionException, InterruptedException {
    try {
      return Optional.of(answer.get());
    } catch (ExecutionException e) {
      if (absent.test(ExceptionUtils.getRootCause(e))) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /**
   * Runs a request with a consumer of its own, whose failures are reported as those of reading the
   * topic.
   */
  public <T> T read(String topic, Function<KafkaConsumer<byte[], byte[]>, T> request) {
    Map<String, Object> config = new HashMap<>(settings);
    config.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 20);
    return call(
        "read topic " + topic,
        "Read on that topic",
        unused -> {
          try (KafkaConsumer<byte[], byte[]> consumer = consumer(config, "earliest")) {
            return request.apply(consumer);
          }
        });
  }

  private UncheckedIOException failure(String purpose, Exception thrown) {
    WrongPasswordException.throwIfCauseOf(thrown, settings);
    boolean retriable = ExceptionUtils.indexOfType(thrown, RetriableException.class) >= 0;
    return failure(
        purpose, explain(thrown), retriable ? BrokerUnavailableException::new : IOException::new);
  }

  private UncheckedIOException failure(
      String purpose, String reason, Function<String, IOException> kind) {
    String message =
        "Kafka at %s: cannot %s: %s"
            .formatted(settings.get(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG), purpose, reason);
    return new UncheckedIOException(message, kind.apply(message));
  }

  private String explain(Exception thrown) {
    Throwable cause = ExceptionUtils.getRootCause(thrown);
    if (cause instanceof InterruptedException) {
      return "interrupted";
    } else if (cause instanceof TimeoutException) {
      return "no answer within "
          + timeoutSeconds
          + " s. Is the broker running, and is security.protocol right?";
    } else if (ExceptionUtils.indexOfType(thrown, SslAuthenticationException.class) >= 0) {
      return "the TLS handshake failed; check the ssl settings: " + cause.getMessage();
    } else if (cause instanceof NoSuchFileException) {
      return "there is no file " + cause.getMessage();
    } else if (settings.containsKey(SaslConfigs.SASL_JAAS_CONFIG)
        && !(cause instanceof KafkaException)) {
      // The JAAS parser quotes the text around a mistake, which may be the password.
      return cause.getClass().getSimpleName() + "; check sasl.jaas.config and the ssl settings";
    }
    return String.valueOf(cause.getMessage());
  }

  @Override
  public void close() {
    if (!closed.getAndSet(true)) {
      shared.release();
    }
  }
}
