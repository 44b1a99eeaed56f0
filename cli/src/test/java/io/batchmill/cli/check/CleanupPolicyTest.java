package io.batchmill.cli.check;

import static org.assertj.core.api.Assertions.assertThat;

import io.batchmill.cli.Call;
import io.batchmill.testing.TestBroker;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("integration")
class CleanupPolicyTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ''          | compact        | -1   | -1   | cleanup.policy=compact, so Kafka will keep only
          ''          | compact,delete | 1000 | -1   | set cleanup.policy=delete
          ''          | delete         | 1000 | -1   |
          -rejected   | compact        | -1   | -1   | refuse rejected records
          -dictionary | delete         | 1000 | -1   | retention.ms=1000, so Kafka will delete entries
          -dictionary | compact,delete | -1   | 2000 | retention.bytes=2000, so Kafka will delete
          -dictionary | delete         | -1   | -1   |
          -dictionary | compact        | 1000 | 2000 |
          -features   | compact,delete | 1000 | -1   | retention.ms=1000, so Kafka will delete features
          -features   | delete         | -1   | -1   | must load every change
          -features   | compact        | 0    | -1   | min.compaction.lag.ms=0, so Kafka will drop
          -features   | compact        | 1000 | -1   |
          """)
  void checkNamesADangerousSettingAndLetsTheJobStart(
      String suffix, String policy, String millis, String bytes, String warning) throws Exception {
    String out = TestBroker.unusedName("cleaned");
    Map<String, String> settings =
        Map.of(
            "cleanup.policy",
            policy,
            "retention.ms",
            millis,
            "retention.bytes",
            bytes,
            "min.compaction.lag.ms",
            millis.replace("-1", "0"));
    try (Admin admin = Admin.create(new HashMap<>(TestBroker.kafka()))) {
      admin
          .createTopics(List.of(new NewTopic(out + suffix, 1, (short) 1).configs(settings)))
          .all()
          .get();
      while (!admin.listTopics().names().get().contains(out + suffix)) {
        Thread.sleep(10);
      }
    }
    Files.writeString(folder.resolve("rows.csv"), "src,dst,node,features\n1,2,1,5\n");
    Path job =
        Files.writeString(
            folder.resolve("job.yaml"),
            "feeds: {f: {kind: graph, input: {file: rows.csv}, node-features: {node: {file: rows.csv}}, feature-delivery: mirror, output: {topic: %s}}}"
                .formatted(out));

    Call call = Call.of("check", job, "-Dkafka.bootstrap.servers=" + TestBroker.bootstrapServers());

    if (warning == null) {
      assertThat(call.out()).doesNotContain("cleanup.policy");
    } else {
      assertThat(call.out()).contains("the topic " + out + suffix + " has", warning);
    }
    assertThat(call.status()).as(call.out()).isZero();
  }
}
