package io.batchmill.connectors.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.batchmill.operators.settings.SettingException;
import io.batchmill.options.OptionReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OutputConnectorTest {
  private static final Map<String, String> KAFKA = Map.of("bootstrap.servers", "127.0.0.1:1");
  @TempDir Path folder;

  @Test
  void choosingTouchesNothing() {
    assertThat(choose(Map.of("dir", "a/../b"), KAFKA, "train").describe())
        .isEqualTo("folder " + folder.resolve("b"));
    assertThat(choose(Map.of("topic", "t"), KAFKA, "train").describe()).isEqualTo("topic t");
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void wrongSettingsAreNamed() {
    assertRefused(Map.of(), "train", "topic: is required");
    assertRefused(Map.of("topik", "t"), "train", "the nearest known one is 'topic'");
    assertRefused(Map.of("topic", "t", "dir", "d"), "train", "dir: cannot be set together");
    assertRefused(Map.of("topic", "my topic"), "train", "is no topic name");
    assertRefused(Map.of("topic", "t".repeat(240)), "train", "over 249 characters");
    assertRefused(Map.of("topic", "t"), "rejected", "t-rejected cannot take batches");
    assertRefused(Map.of("dir", "d", "retention", "1 d"), "train", "retention: is for topics");
    assertRefused(
        Map.of("topic", "t", "retention", "0 s"), "train", "retention: must be from 1 ms");
    assertRefused(Map.of("dir", "d"), "../up", "splits: '../up'");
    assertRefused(Map.of("dir", "s3://bucket/d"), "train", "local or mounted");
  }

  @Test
  void onlyDeclaredSplitsAreInTopicNames() {
    assertThat(new TopicNames("t", List.of("train"), false, false).all())
        .containsExactly("t", "t-dictionary", "t-rejected");
  }

  @Test
  void aFolderThatCannotBeMadeIsNamed() throws IOException {
    Files.createFile(folder.resolve("file"));
    assertThatThrownBy(() -> choose(Map.of("dir", "file/out"), KAFKA, "train").prepare(false))
        .isInstanceOf(UncheckedIOException.class)
        .hasMessageContaining("cannot write to folder " + folder.resolve("file/out"));
  }

  @Test
  void aSilentBrokerIsNamedAndNoSecretIs() throws IOException {
    try (ServerSocket silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
      String address = "127.0.0.1:" + silent.getLocalPort();
      OutputConnector output =
          choose(Map.of("topic", "t"), Map.of("bootstrap.servers", address), "train");
      assertThatThrownBy(() -> output.prepare(false))
          .isInstanceOf(UncheckedIOException.class)
          .hasMessageContainingAll(address, "no answer");

      Map<String, String> badLogin =
          Map.of(
              "bootstrap.servers", address,
              "security.protocol", "SASL_PLAINTEXT",
              "sasl.jaas.config", "a.Module required password=\"x\" hunter2;");
      assertThatThrownBy(() -> choose(Map.of("topic", "t"), badLogin, "train").prepare(false))
          .hasMessageContaining("sasl.jaas.config")
          .hasMessageNotContaining("hunter2");
    }
  }

  private void assertRefused(Map<String, String> output, String split, String message) {
    assertThatThrownBy(() -> choose(output, KAFKA, split))
        .isInstanceOf(SettingException.class)
        .hasMessageContaining(message);
  }

  private OutputConnector choose(
      Map<String, String> output, Map<String, String> kafka, String split) {
    return OutputConnector.choose(new OptionReader(output), folder, kafka, List.of(split), true);
  }
}
