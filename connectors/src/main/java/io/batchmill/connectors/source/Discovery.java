package io.batchmill.connectors.source;

import io.batchmill.connectors.kafka.KafkaCluster;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Lists an input's topics again and again, over one connection. */
final class Discovery implements AutoCloseable {
  /**
   * What one look found.
   *
   * @param topicIds by name; a broker before 2.8 has none
   */
  record Found(List<Partition> partitions, Map<String, String> topicIds) {}

  private final Map<String, String> kafka;
  private final Function<KafkaCluster, Found> question;

  /** Opened by the first look, because a broker's name may not resolve yet. */
  private @Nullable KafkaCluster cluster;

  private boolean closed;

  Discovery(Map<String, String> kafka, Function<KafkaCluster, Found> question) {
    this.kafka = kafka;
    this.question = question;
  }

  Found look() {
    return question.apply(cluster());
  }

  private synchronized KafkaCluster cluster() {
    if (closed) {
      throw new IllegalStateException("the source has closed");
    } else if (cluster == null) {
      cluster = new KafkaCluster(kafka);
    }
    return cluster;
  }

  @Override
  public synchronized void close() {
    closed = true;
    if (cluster != null) {
      cluster.close();
    }
  }
}
