package io.batchmill.cluster;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.Uuid;

/** Brokers as processes on 127.0.0.1, with the topics of {@link Traffic}. */
final class KafkaBrokers implements AutoCloseable {
  final List<Jvm> nodes;
  final Map<String, String> settings;
  final Admin admin;

  private KafkaBrokers(List<Jvm> nodes, List<String> addresses) throws Exception {
    this.nodes = nodes;
    settings = Map.of("bootstrap.servers", String.join(",", addresses));
    Map<String, Object> patient = new HashMap<>(settings);
    patient.put("default.api.timeout.ms", (int) Await.PATIENCE.toMillis());
    admin = Admin.create(patient);
    Await.until(
        "the brokers are up", () -> admin.describeCluster().nodes().get().size() == nodes.size());
    admin
        .createTopics(
            Traffic.TOPICS.stream()
                .map(name -> new NewTopic(name, Optional.of(Traffic.PARTITIONS), Optional.empty()))
                .toList())
        .all()
        .get();
  }

  static KafkaBrokers one(Path folder) throws Exception {
    String port = String.valueOf(Jvm.freePort());
    Jvm broker =
        Jvm.withAllLibraries(
            folder.resolve("broker.log"),
            Map.of(),
            List.of(Jvm.BATCHMILL, "broker", "--port", port, "--dir", folder.toString()));
    return new KafkaBrokers(List.of(broker), List.of("127.0.0.1:" + port));
  }

  /** Each is a controller too, and its place in {@link #nodes} is its id. */
  static KafkaBrokers three(Path folder) throws Exception {
    List<String> addresses = new ArrayList<>();
    List<String> controllers = new ArrayList<>();
    List<String> voters = new ArrayList<>();
    for (int id = 0; id < 3; id++) {
      addresses.add("127.0.0.1:" + Jvm.freePort());
      controllers.add("127.0.0.1:" + Jvm.freePort());
      voters.add(id + "@" + controllers.get(id));
    }
    String clusterId = Uuid.randomUuid().toString();
    List<Jvm> nodes = new ArrayList<>();
    for (int id = 0; id < 3; id++) {
      Path file = folder.resolve("broker-" + id + ".properties");
      Files.writeString(
          file,
          Files.readString(Path.of("src/test/resources/broker.properties"))
              + """
              node.id=%d
              log.dirs=%s/broker-%1$d
              listeners=PLAINTEXT://%s,CONTROLLER://%s
              controller.quorum.voters=%s
              """
                  .formatted(
                      id,
                      folder,
                      addresses.get(id),
                      controllers.get(id),
                      String.join(",", voters)));
      Path log = folder.resolve("broker-" + id + ".log");
      Jvm.withAllLibraries(
              log,
              Map.of(),
              List.of("kafka.tools.StorageTool", "format", "-t", clusterId, "-c", file.toString()))
          .awaitSuccess();
      nodes.add(
          Jvm.withAllLibraries(
              log,
              Map.of(),
              List.of(Jvm.LOGGING, "-Dlog.level=warn", "kafka.Kafka", file.toString())));
    }
    return new KafkaBrokers(nodes, addresses);
  }

  /** The id of the broker that leads a topic's first partition, or -1. */
  int leaderOf(String topic) throws Exception {
    TopicPartitionInfo first = partitions(List.of(topic)).get(0);
    return first.leader() == null ? -1 : first.leader().id();
  }

  List<TopicPartitionInfo> partitions(Collection<String> topics) throws Exception {
    return admin.describeTopics(topics).allTopicNames().get().values().stream()
        .flatMap(topic -> topic.partitions().stream())
        .toList();
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
    nodes.forEach(Jvm::close);
  }
}
