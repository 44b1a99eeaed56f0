package io.batchmill.jobs.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.batchmill.broker.LocalBroker;
import io.batchmill.operators.settings.SettingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Resumes from the state of format 2, which the README in format-2 describes. */
@Tag("integration")
class SecondFormatTest {
  private static final Path STORED = Path.of("src/test/resources/format-2");
  private static final int ROWS_IN_TOPIC = 193;

  @TempDir Path folder;

  @Test
  void halfPublishedWindowsGoOnAtAnotherParallelism() throws Exception {
    StoredState.unzip(STORED.resolve("state.zip"), folder);
    Path job = Files.copy(STORED.resolve("job.yaml"), folder.resolve("job.yaml"));
    List<String> input =
        Files.readAllLines(Files.copy(STORED.resolve("rows.jsonl"), folder.resolve("rows.jsonl")));
    ResumedFeeds feeds = new ResumedFeeds(folder, job, input);

    try (LocalBroker broker = LocalBroker.start(0, folder.resolve("broker"))) {
      for (String feed : List.of("half-temporal", "half-earlier", "half-labelled", "half-text")) {
        assertThatThrownBy(() -> resume(broker, "feeds." + feed + ".batch-size=9").close())
            .isInstanceOf(SettingException.class)
            .hasMessageContaining("while a window is half published");
      }
      send(broker, input.subList(ROWS_IN_TOPIC, input.size()));
      try (LocalRun run = resume(broker)) {
        feeds.awaitBatches(run, input.size());
        // This commits the dictionaries too.
        assertThat(run.stopWithSavepoint()).isTrue();
      }
    }

    feeds.assertGraphsFitTheModel(false);
    GoldenValues fixed = new GoldenValues(STORED.resolve("fixed.txt"));
    feeds.addFixedTo(fixed);
    fixed.assertUnchanged();
  }

  private static void send(LocalBroker broker, List<String> rows) throws Exception {
    Map<String, Object> kafka = Map.of("bootstrap.servers", broker.bootstrapServers());
    try (var producer =
        new KafkaProducer<>(kafka, new StringSerializer(), new StringSerializer())) {
      for (String row : rows) {
        producer.send(new ProducerRecord<>("rows", row)).get();
      }
    }
  }

  private LocalRun resume(LocalBroker broker, String... overrides) throws Exception {
    List<String> all = new ArrayList<>(List.of(overrides));
    all.add("flink.state.backend.type=hashmap");
    all.add("flink.parallelism.default=1");
    return StoredState.resume(folder.resolve("job.yaml"), broker, all);
  }
}
