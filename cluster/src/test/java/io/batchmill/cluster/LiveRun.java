package io.batchmill.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.apache.flink.util.function.RunnableWithException;

/** Keeps input coming for a job from Kafka to Kafka, and follows what the job commits. */
final class LiveRun implements AutoCloseable {
  /** How the names of the output topics start: of the job with faults, and of the one without. */
  static final String TROUBLED = "troubled";

  static final String CALM = "calm";

  private final KafkaBrokers kafka;
  private final ClusterJob job;
  private final Traffic traffic;
  private final Committed output;

  /** The job must have created its topics. */
  LiveRun(KafkaBrokers kafka, ClusterJob job) throws Exception {
    this.kafka = kafka;
    this.job = job;
    traffic = new Traffic(kafka.settings, Scenario.SEED);
    output = new Committed(kafka.settings, TROUBLED);
  }

  /** Waits until every feed has published input that is sent after this call. */
  void catchUp() throws Exception {
    long now = traffic.time();
    job.await(
        "every feed has published what came after the fault",
        () -> {
          long reached = output.reached();
          traffic.published(reached);
          return reached > now;
        });
  }

  /**
   * Ends the input and stops the job, which must have committed what an undisturbed one does.
   *
   * @param undisturbed runs the job file over the whole input, into the {@link #CALM} topics
   */
  void finishAndCompare(RunnableWithException undisturbed) throws Exception {
    long openWindow = traffic.finish();
    undisturbed.run();
    Map<String, List<String>> expected;
    try (Committed calm = new Committed(kafka.settings, CALM)) {
      calm.readAll(kafka.admin);
      expected = calm.before(openWindow);
    }
    job.await("all output is there", () -> hasAsMany(expected));
    job.stop();
    output.readAll(kafka.admin);

    Map<String, List<String>> actual = output.before(Long.MAX_VALUE);
    assertThat(actual.keySet()).isEqualTo(expected.keySet());
    expected.forEach(
        (partition, records) -> {
          assertThat(actual.get(partition)).as(partition).isEqualTo(records);
          if (!partition.startsWith("tokenized-dictionary")) {
            assertThat(records).as(partition).isNotEmpty();
          }
          System.out.printf("%s: the same %d records%n", partition, records.size());
        });
    System.out.printf("Each input had %d records%n", traffic.recordsPerTopic());
  }

  private boolean hasAsMany(Map<String, List<String>> expected) {
    output.poll();
    return output.before(Long.MAX_VALUE).entrySet().stream()
        .allMatch(found -> found.getValue().size() >= expected.get(found.getKey()).size());
  }

  @Override
  public void close() {
    traffic.close();
    output.close();
  }
}
