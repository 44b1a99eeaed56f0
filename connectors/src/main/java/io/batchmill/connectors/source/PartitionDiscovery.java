package io.batchmill.connectors.source;

import io.batchmill.connectors.kafka.KafkaCluster;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Lists the partitions of the input topics for the enumerator, reusing one connection. */
final class PartitionDiscovery implements AutoCloseable {
  /**
   * What one discovery found.
   *
   * @param topicIds the id of each topic by its name; brokers before 2.8 have no ids
   */
  record Result(List<InputSplit> splits, Map<String, String> topicIds) {}

  private final Map<String, String> kafka;
  private final Function<KafkaCluster, Result> lookup;

  /**
   * The first discovery opens this, because a broker's name may not resolve when the job starts.
   */
  private @Nullable KafkaCluster cluster;

  private boolean closed;

  PartitionDiscovery(Map<String, String> kafka, Function<KafkaCluster, Result> lookup) {
    this.kafka = kafka;
    this.lookup = lookup;
  }

  Result discover() {
    return lookup.apply(cluster());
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
