package io.batchmill.connectors.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.batchmill.counts.Counts;
import io.batchmill.ingest.ParsedRecords;
import io.batchmill.testing.BatchTopicWriter;
import io.batchmill.testing.TestBroker;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A reader of a topic, driven as Flink drives it. The test's thread stands for the task thread. */
class FeedSourceReaderTest {
  private final List<SplitStatus.Activity> reported = new ArrayList<>();
  private long recordsEmitted;

  @Test
  void itReturnsSnapshotsAndClosesWhileItsFetcherWaitsForABroker() throws Exception {
    try (ServerSocket silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
      // With this wait, a request for end offsets outlasts the test.
      Map<String, String> kafka =
          Map.of(
              "bootstrap.servers",
              "127.0.0.1:" + silent.getLocalPort(),
              "fetch.max.wait.ms",
              "3600000");
      try (FeedSourceReader reader = open(kafka, split("edges", 7), "1 ms")) {
        await(() -> poll(reader) == InputStatus.NOTHING_AVAILABLE && fetcherIsIn("endOffsets"));

        assertThat(poll(reader)).isEqualTo(InputStatus.NOTHING_AVAILABLE);
        assertThat(reader.isAvailable()).as("the task thread may sleep").isNotDone();
        assertThat(reader.snapshotState(1).get(0).nextOffset).isEqualTo(7);
        assertThat(reported).containsOnly(SplitStatus.Activity.ACTIVE);
      }
      await(() -> !fetcherIsIn("run"));
    }
  }

  @Test
  void aFailureOfTheConsumerIsThrownOnTheTaskThread() throws Exception {
    try (FeedSourceReader reader =
        open(Map.of("bootstrap.servers", "no-port"), split("edges", 0), "off")) {
      assertThatThrownBy(() -> runUntil(reader, () -> false))
          .hasStackTraceContaining("Invalid url in bootstrap.servers");
    }
  }

  @Test
  @Tag("integration")
  void aSnapshotLeavesOutWhatIsFetchedButNotEmitted() throws Exception {
    String topic = topicWithEdges(10);
    Map<String, String> kafka = new HashMap<>(TestBroker.kafka());
    kafka.put("max.poll.records", "2");
    InputSplit snapshot;
    try (FeedSourceReader reader = open(kafka, split(topic, 0), "off")) {
      runUntil(reader, () -> recordsEmitted > 0);
      await(() -> fetcherIsIn("handOver") && fetcherIsIn("wait"));
      snapshot = reader.snapshotState(1).get(0);
    }
    assertThat(snapshot.nextOffset).isEqualTo(recordsEmitted).isBetween(1L, 2L);

    try (FeedSourceReader restored = open(kafka, snapshot, "1 ms")) {
      runUntil(restored, () -> reported.contains(SplitStatus.Activity.IDLE));
    }
    assertThat(recordsEmitted).isEqualTo(10);
  }

  @Test
  @Tag("integration")
  void anIdleCheckFromBeforeAWakeUpDoesNotCount() throws Exception {
    try (FeedSourceReader reader = open(TestBroker.kafka(), split(topicWithEdges(0), 0), "1 ms")) {
      runUntil(reader, () -> reported.contains(SplitStatus.Activity.IDLE));
      reader.handleSourceEvents(new ControlEvent(Long.MIN_VALUE, 1, false, false));
      reported.clear();
      Thread.sleep(5); // The idle time passes, so this poll starts a check.
      poll(reader);
      await(() -> fetcherIsIn("handOver") && fetcherIsIn("wait"));

      reader.handleSourceEvents(new ControlEvent(Long.MIN_VALUE, 2, false, false));
      poll(reader);
      assertThat(reported).containsOnly(SplitStatus.Activity.ACTIVE);
      runUntil(reader, () -> reported.contains(SplitStatus.Activity.IDLE));
    }
  }

  private static String topicWithEdges(int count) {
    String topic = TestBroker.newTopic("edges", 1);
    try (BatchTopicWriter writer = new BatchTopicWriter(topic)) {
      for (int edge = 0; edge < count; edge++) {
        writer.send(0, null, "{\"src\":1,\"dst\":2}");
      }
    }
    // The commit returns before its marker is in the log. A new producer of that id waits for it.
    new BatchTopicWriter(topic).close();
    return topic;
  }

  private static InputSplit split(String topic, long offset) {
    return new InputSplit(0, topic, 0, 0, offset, InputSplit.NO_STOPPING_OFFSET);
  }

  private FeedSourceReader open(Map<String, String> kafka, InputSplit split, String idle) {
    InputConnector input =
        TestInput.of(
            "kind: graph, idle: '%s', input: {topic: %s}".formatted(idle, split.name),
            Path.of(""),
            kafka);
    SourceReaderContext context =
        stub(
            SourceReaderContext.class,
            (proxy, method, arguments) -> {
              if (arguments != null && arguments[0] instanceof StatusEvent event) {
                event.statuses().values().forEach(status -> reported.add(status.activity()));
              }
              return UnregisteredMetricsGroup.createSourceReaderMetricGroup();
            });
    FeedSourceReader reader = new FeedSourceReader(List.of(input), List.of(List.of()), context);
    reader.addSplits(List.of(split));
    return reader;
  }

  @SuppressWarnings("unchecked")
  private InputStatus poll(FeedSourceReader reader) throws IOException {
    return reader.pollNext(
        stub(
            ReaderOutput.class,
            (proxy, method, arguments) -> {
              if (arguments[0] instanceof ParsedRecords parsed) {
                recordsEmitted += parsed.counts().get(Counts.READ);
              }
              return null;
            }));
  }

  /** Sleeps whenever the reader says so, and therefore hangs if the reader misses a wake-up. */
  private void runUntil(FeedSourceReader reader, Callable<Boolean> condition) throws Exception {
    for (InputStatus status = poll(reader); !condition.call(); status = poll(reader)) {
      if (status == InputStatus.NOTHING_AVAILABLE) {
        reader.isAvailable().get();
      }
    }
  }

  /** Whether the fetcher of this test's reader is inside a method of this name. */
  private static boolean fetcherIsIn(String method) {
    String name = "Kafka fetcher of " + Thread.currentThread().getName();
    return Thread.getAllStackTraces().entrySet().stream()
        .filter(thread -> thread.getKey().getName().equals(name))
        .flatMap(thread -> Arrays.stream(thread.getValue()))
        .anyMatch(frame -> frame.getMethodName().equals(method));
  }

  private static void await(Callable<Boolean> condition) throws Exception {
    while (!condition.call()) {
      Thread.sleep(10);
    }
  }

  private static <T> T stub(Class<T> type, InvocationHandler handler) {
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }
}
