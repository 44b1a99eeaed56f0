package io.batchmill.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.batchmill.batch.Safetensors;
import io.batchmill.batch.Tensor;
import io.batchmill.connectors.kafka.KafkaCluster;
import io.batchmill.jobs.cli.Main;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** A real broker in a process of its own, so that its CPU time is apart from Flink's. */
public final class BrokerProcess implements AutoCloseable {
  private static final int EDGES_PER_BLOCK = 4096;

  private final Process process;
  private final int port;
  private final Map<String, String> kafka;
  private final KafkaCluster cluster;
  private final KafkaProducer<byte[], byte[]> producer;
  private final AtomicReference<Exception> sendFailure = new AtomicReference<>();

  public BrokerProcess() throws IOException {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    process =
        new ProcessBuilder(
                java,
                "-Xmx1g",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName(),
                "broker",
                "--port",
                "0")
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    Matcher address =
        Pattern.compile("127\\.0\\.0\\.1:(\\d+)")
            .matcher(String.valueOf(process.inputReader(UTF_8).readLine()));
    BatchCheck.require(address.find(), "the broker starts");
    port = Integer.parseInt(address.group(1));
    kafka = Map.of("bootstrap.servers", address.group());
    cluster = new KafkaCluster(kafka);
    producer =
        new KafkaProducer<>(
            Map.of(
                "bootstrap.servers",
                address.group(),
                "batch.size",
                1 << 18,
                "max.in.flight.requests.per.connection",
                1),
            new ByteArraySerializer(),
            new ByteArraySerializer());
  }

  public Map<String, String> kafka() {
    return kafka;
  }

  int port() {
    return port;
  }

  double cpuSeconds() {
    return process.info().totalCpuDuration().orElseThrow().toNanos() / 1e9;
  }

  public long pid() {
    return process.pid();
  }

  void create(String topic) {
    create(topic, 1);
  }

  public void create(String topic, int partitions) {
    cluster.call(
        "create a topic",
        admin ->
            admin.createTopics(List.of(new NewTopic(topic, partitions, (short) 1))).all().get());
  }

  void send(String topic, long time, byte[] value) {
    send(topic, 0, time, value);
  }

  public void send(String topic, int partition, long time, byte[] value) {
    var unused =
        producer.send(
            new ProducerRecord<>(topic, partition, time, null, value),
            (where, failure) -> sendFailure.compareAndSet(null, failure));
  }

  /** Sends pairs as safetensors blocks. */
  void sendBlocks(String topic, long time, long[] pairs) {
    for (int first = 0; first < pairs.length; first += EDGES_PER_BLOCK) {
      long[] block =
          Arrays.copyOfRange(pairs, first, Math.min(pairs.length, first + EDGES_PER_BLOCK));
      Tensor src = Tensor.of(Arrays.stream(block).mapToInt(Rmat::src).toArray(), block.length);
      Tensor dst = Tensor.of(Arrays.stream(block).mapToInt(Rmat::dst).toArray(), block.length);
      send(topic, time, new Safetensors(Map.of(), Map.of("src", src, "dst", dst)).toBytes());
    }
  }

  public void flush() {
    producer.flush();
    BatchCheck.require(
        sendFailure.get() == null, "the broker takes all the input, but " + sendFailure.get());
  }

  /** The records and markers in a topic, committed or not. */
  long written(String topic) {
    TopicPartition only = new TopicPartition(topic, 0);
    return cluster.call(
        "read an offset",
        admin ->
            admin
                .listOffsets(Map.of(only, OffsetSpec.latest()))
                .partitionResult(only)
                .get()
                .offset());
  }

  /** The size of a topic's log on disk. */
  long storedBytes(String topic) {
    return cluster.call(
        "read a log's size",
        admin -> {
          int id = admin.describeCluster().nodes().get().iterator().next().id();
          return admin.describeLogDirs(List.of(id)).allDescriptions().get().values().stream()
              .flatMap(folders -> folders.values().stream())
              .flatMap(folder -> folder.replicaInfos().entrySet().stream())
              .filter(replica -> replica.getKey().topic().equals(topic))
              .mapToLong(replica -> replica.getValue().size())
              .sum();
        });
  }

  @Override
  public void close() {
    producer.close(Duration.ZERO);
    cluster.close();
    process.destroy();
    process.onExit().join();
  }
}
