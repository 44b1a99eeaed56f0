package io.batchmill.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.batchmill.testing.TestBroker;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("integration")
class PublishCommandTest {
  @TempDir Path dir;
  private final String topic = TestBroker.unusedName("lines");

  @Test
  void sendsEveryLineAsItIs() throws IOException {
    // A byte order mark, Windows line ends, a blank line, a byte that is no UTF-8, no final break.
    Call call = publish("\u00ef\u00bb\u00bfone\r\n\r\ncaf\u00e9\n  last");
    assertThat(call).isEqualTo(new Call(0, "Published 4 records to " + topic + ".\n", ""));
    assertThat(records(0)).containsExactly("one", "", "caf\u00e9", "  last");
  }

  @Test
  void sendsLinesToThePartitionsInTurn() throws IOException {
    List<String> lines = IntStream.range(0, 100_000).mapToObj(i -> "line " + i).toList();
    assertThat(publish(String.join("\n", lines), "--partitions", 2).status()).isZero();
    assertThat(records(1))
        .isEqualTo(IntStream.range(0, 50_000).mapToObj(i -> lines.get(2 * i + 1)).toList());
    assertThat(publish("", "--partitions", 3).err()).contains("the topic exists and has 2");
  }

  @Test
  void stopsAtALineThatIsTooLong() throws IOException {
    Path settings = Files.writeString(dir.resolve("client.properties"), "max.request.size=2000");
    Call call = publish("a\nb\n" + "x".repeat(100_000) + "\nc", "--kafka-config", settings);
    assertThat(call.status()).isEqualTo(1);
    assertThat(call.err())
        .contains("only 2 of the lines", "line 3", "max.request.size, 2000 bytes");
    assertThat(records(0)).containsExactly("a", "b");
  }

  @Test
  void namesABrokerThatDoesNotAnswer() throws IOException {
    try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String address = "127.0.0.1:" + silent.getLocalPort();
      Call call =
          Call.of(
              "publish",
              "pom.xml",
              "--topic",
              topic,
              "--bootstrap-server",
              address,
              "-X",
              "request.timeout.ms=300");
      assertThat(call.status()).isEqualTo(1);
      assertThat(call.err())
          .startsWith("error: no Kafka broker answers at " + address)
          .hasLineCount(1);
    }
  }

  private Call publish(String bytes, Object... options) throws IOException {
    Path file = Files.writeString(dir.resolve("some lines.txt"), bytes, ISO_8859_1);
    Stream<Object> call =
        Stream.of(
            "publish", file, "--topic", topic, "--bootstrap-server", TestBroker.bootstrapServers());
    return Call.of(Stream.concat(call, Arrays.stream(options)).toArray());
  }

  private List<String> records(int partition) {
    TopicPartition read = new TopicPartition(topic, partition);
    List<String> values = new ArrayList<>();
    try (KafkaConsumer<byte[], byte[]> consumer =
        new KafkaConsumer<>(
            new HashMap<>(TestBroker.kafka()),
            new ByteArrayDeserializer(),
            new ByteArrayDeserializer())) {
      consumer.assign(List.of(read));
      consumer.seek(read, 0);
      long end = consumer.endOffsets(List.of(read)).get(read);
      while (consumer.position(read) < end) {
        consumer
            .poll(Duration.ofSeconds(1))
            .forEach(record -> values.add(new String(record.value(), ISO_8859_1)));
      }
    }
    return values;
  }
}
