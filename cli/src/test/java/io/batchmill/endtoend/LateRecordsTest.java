package io.batchmill.endtoend;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.batchmill.batch.Note;
import io.batchmill.cli.Call;
import io.batchmill.operators.graph.Edge;
import io.batchmill.operators.graph.GraphBatches;
import io.batchmill.testing.TestBroker;
import io.batchmill.testing.TestJob;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Records that come after their window has closed, and those that close windows too early. */
@Tag("integration")
class LateRecordsTest {
  private static final String JOB =
      """
      feeds:
        kept: {kind: graph, %1$s, output: {dir: kept}}
        edges: {kind: graph, %1$s, output: {dir: edges}, late: reject}
        lines: {kind: text, %1$s, output: {dir: lines}, late: reject}
        samples: {kind: labelled, %1$s, output: {dir: samples}, late: reject, drop-labels: [x]}
      """;

  @TempDir Path folder;

  @Test
  void everyKindOfFeedRejectsWhatWouldBeLateAndPassesItsAudit() throws Exception {
    String in = TestBroker.newTopic("late", 1);
    TestJob.send(
        List.of(
            row(in, 1_000, "a"),
            row(in, 32_000, "a"),
            row(in, 21_000, "a"),
            row(in, 19_999, "a"),
            row(in, 2_000, "x"),
            row(in, 33_000, "a")));
    Map<String, Object> counts =
        TestJob.run(folder, JOB.formatted("idle: off, input: {topic: " + in + ", until: end}"));

    assertThat(counts)
        .containsEntry("kept/late", 2L)
        .containsEntry("kept/rejected", 0L)
        .containsEntry("edges/rejected", 2L)
        .containsEntry("lines/rejected", 2L)
        .containsEntry("samples/rejected", 1L)
        .containsEntry("samples/skipped", 1L);
    for (String feed : List.of("edges", "lines", "samples")) {
      assertThat(counts).containsEntry(feed + "/late", 0L).containsEntry(feed + "/accepted", 4L);
      JsonNode first = TestJob.jsonLines(folder.resolve(feed + "/rejected.jsonl")).get(0);
      assertThat(first.get("position").asText()).isEqualTo(in + "/0@3");
      assertThat(first.get("reason").asText())
          .contains("late", "1970-01-01T00:00:19.999Z", "1970-01-01T00:00:20Z", "out-of-order");
    }
    assertThat(call("audit")).contains("edges: passed", "lines: passed", "samples: passed");
  }

  @Test
  void aTimestampInTheFutureIsNamed() throws Exception {
    String in = TestBroker.newTopic("ahead", 1);
    long now = System.currentTimeMillis();
    Files.writeString(
        folder.resolve("job.yaml"),
        "feeds: {edges: {kind: graph, input: {topic: %s}, output: {dir: out}}}".formatted(in));
    TestJob.send(List.of(row(in, now, "a")));
    assertThat(call("check")).contains("The job can start").doesNotContain("s ahead");

    TestJob.send(List.of(row(in, now + 50 * 60_000, "a"), row(in, now, "a")));
    assertThat(call("check"))
        .contains("the record at " + in + "/0@1 has the time", "message.timestamp.after.max.ms");
  }

  @Test
  void aStreamOfOnesOwnRejectsWhatIsBehindItsWatermark() throws Exception {
    Map<String, String> flink = new HashMap<>(Map.of("rest.bind-port", "0"));
    List.of("rest.bind-address", "jobmanager.bind-host", "taskmanager.bind-host")
        .forEach(host -> flink.put(host, "127.0.0.1"));
    DataStream<Long> times =
        StreamExecutionEnvironment.createLocalEnvironment(1, Configuration.fromMap(flink))
            .fromData(1_000L, 25_000L, 21_000L, 2_000L)
            .assignTimestampsAndWatermarks(
                WatermarkStrategy.<Long>forGenerator(context -> new AfterEachRecord())
                    .withTimestampAssigner((time, unused) -> time));

    List<Note> notes =
        GraphBatches.attach("own", times, time -> Edge.add(time, 0L), Map.of("late", "reject"))
            .notes()
            .executeAndCollect(100);

    assertThat(notes)
        .filteredOn(note -> note.kind() == Note.Kind.REJECTED)
        .singleElement()
        .extracting(Note::json)
        .asString()
        .contains("record 4", "it is late");
  }

  private static final class AfterEachRecord implements WatermarkGenerator<Long> {
    @Override
    public void onEvent(Long time, long timestamp, WatermarkOutput output) {
      output.emitWatermark(new Watermark(time));
    }

    @Override
    public void onPeriodicEmit(WatermarkOutput output) {}
  }

  private String call(String command) {
    String broker = "-Dkafka.bootstrap.servers=" + TestBroker.bootstrapServers();
    return Call.of(command, folder.resolve("job.yaml"), broker).out();
  }

  private static ProducerRecord<byte[], byte[]> row(String topic, long time, String label) {
    return TestJob.record(
        topic,
        0,
        time,
        "{\"src\":%d,\"dst\":0,\"text\":\"to be\",\"label\":\"%s\"}"
            .formatted(time % 99_991, label));
  }
}
