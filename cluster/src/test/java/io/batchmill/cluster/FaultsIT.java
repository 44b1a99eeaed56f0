package io.batchmill.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Under faults, a job on real processes must commit what an undisturbed one does. The property
 * {@code faults} asks for the long form, and {@code faults.seed} chooses input and faults.
 */
class FaultsIT extends Scenario {
  private enum Fault {
    KILL,
    KILL_AFTER_PRE_COMMIT,
    KILL_BEFORE_COMMIT,
    RESTART_BROKER,
    KILL_BROKER,
    PAUSE_TASK_MANAGER,
    PAUSE_OTHER,
    RESCALE
  }

  private final Random random = new Random(SEED);
  private final Iterator<Integer> parallelisms =
      Stream.iterate(3, last -> last == 1 ? 3 : last - 1).iterator();
  private Jvm broker;
  private FlinkCluster cluster;

  FaultsIT() throws IOException {
    super("mixed");
  }

  @Test
  void faultsChangeNoByteOfTheOutput() throws Exception {
    cluster = closedAtEnd(FlinkCluster.session(folder, "heartbeat.timeout: 15 s\n"));
    KafkaBrokers kafka = closedAtEnd(KafkaBrokers.one(folder));
    broker = kafka.nodes.get(0);
    ClusterJob job = ClusterJob.onTopics(cluster, kafka, "job.yaml");
    job.submit(1, "-d", "-p", "1");
    LiveRun run = closedAtEnd(new LiveRun(kafka, job));
    run.catchUp();
    for (Fault fault : faults()) {
      Thread.sleep(random.nextInt(1000));
      report(
          fault,
          () -> {
            strike(fault, job);
            run.catchUp();
          });
      assertThat(cluster.taskManagers).allMatch(each -> each.jvm().isAlive(), "is alive");
    }
    // This one runs at the job file's parallelism.
    run.finishAndCompare(() -> job.calm().submit(2));

    FlinkCluster.Reply withoutState = job.flinkRun(List.of("-d"));
    assertThat(withoutState.status()).isNotZero();
    assertThat(withoutState.text()).contains("already holds batches").doesNotContain("\tat ");
    FlinkCluster.Reply misspelt = job.flinkRun(List.of("-d"), "-D", "sead=1");
    assertThat(misspelt.status()).isNotZero();
    assertThat(misspelt.text().lines())
        .last()
        .asString()
        .startsWith("error: ")
        .contains("sead", "seed");
  }

  /** The long form deals from shuffled decks, so that every kind comes up equally often. */
  private List<Fault> faults() {
    Integer count = Integer.getInteger("faults");
    if (count == null) {
      return List.of(Fault.KILL_BEFORE_COMMIT, Fault.RESCALE);
    }
    List<Fault> faults = new ArrayList<>();
    while (faults.size() < count) {
      List<Fault> deck = Arrays.asList(Fault.values());
      Collections.shuffle(deck, random);
      faults.addAll(deck);
    }
    return faults.subList(0, count);
  }

  private void strike(Fault fault, ClusterJob job) throws Exception {
    switch (fault) {
      case KILL -> anyOf(job.publishers()).jvm().crash();
      case KILL_AFTER_PRE_COMMIT -> Breakpoint.PRE_COMMITTED.crash(anyOf(job.publishers()));
      case KILL_BEFORE_COMMIT -> Breakpoint.ABOUT_TO_COMMIT.crash(anyOf(job.publishers()));
      case RESTART_BROKER -> broker.restart();
      case KILL_BROKER -> broker.crash();
      // Flink gives up on it after 15 s, so it wakes to find that others have taken over.
      case PAUSE_TASK_MANAGER -> anyOf(job.publishers()).jvm().pause(20 + random.nextInt(10));
      case PAUSE_OTHER ->
          anyOf(List.of(broker, cluster.jobManager().jvm())).pause(5 + random.nextInt(25));
      case RESCALE -> {
        int parallelism = parallelisms.next();
        job.submit(parallelism, "-d", "-p", String.valueOf(parallelism), "-s", job.stop());
      }
    }
  }

  private <T> T anyOf(List<T> choices) {
    return choices.get((int) (random.nextDouble() * choices.size()));
  }
}
