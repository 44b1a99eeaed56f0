package io.batchmill.testing;

import io.batchmill.broker.LocalBroker;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.jspecify.annotations.Nullable;

/** One real broker for all the tests of a JVM, started by the first that needs it. */
public final class TestBroker {
  private static final AtomicInteger TOPICS = new AtomicInteger();
  private static @Nullable LocalBroker broker;

  private TestBroker() {}

  public static synchronized String bootstrapServers() {
    if (broker == null) {
      broker = LocalBroker.temporary(0);
      Runtime.getRuntime().addShutdownHook(new Thread(broker::close));
    }
    return broker.bootstrapServers();
  }

  /** The settings that any client needs. */
  public static Map<String, String> kafka() {
    return Map.of("bootstrap.servers", bootstrapServers());
  }

  /** A topic name that no other test has; the topic is not created. */
  public static String unusedName(String hint) {
    return hint + "-" + TOPICS.incrementAndGet();
  }

  public static String newTopic(String hint, int partitions) {
    return createTopic(unusedName(hint), partitions);
  }

  /** For a topic whose name is fixed, as in a savepoint. */
  public static String createTopic(String topic, int partitions) {
    try (Admin admin = Admin.create(new HashMap<>(kafka()))) {
      // Tests send records with timestamps of long ago.
      NewTopic kept =
          new NewTopic(topic, partitions, (short) 1).configs(Map.of("retention.ms", "-1"));
      admin.createTopics(List.of(kept)).all().get();
      // The controller answers before the broker knows of the topic.
      while (!admin.listTopics().names().get().contains(topic)) {
        Thread.sleep(10);
      }
    } catch (ExecutionException | InterruptedException e) {
      throw new IllegalStateException("cannot create the topic " + topic, e);
    }
    return topic;
  }
}
