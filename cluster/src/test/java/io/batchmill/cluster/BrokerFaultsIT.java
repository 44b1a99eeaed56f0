package io.batchmill.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.common.TopicPartitionInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** With one of three brokers dead, a job must go on, and commit what an undisturbed one does. */
@EnabledIfSystemProperty(named = "faults", matches = ".+", disabledReason = "see scripts/faults")
class BrokerFaultsIT extends Scenario {
  /** Its only partition's leader is the transaction coordinator. */
  private static final String TRANSACTIONS = "__transaction_state";

  private KafkaBrokers kafka;
  private ClusterJob job;
  private LiveRun run;

  BrokerFaultsIT() throws IOException {
    super("brokers");
  }

  @Test
  void killedLeadersChangeNoByteOfTheOutput() throws Exception {
    FlinkCluster cluster = closedAtEnd(FlinkCluster.session(folder, FlinkCluster.PATIENT));
    kafka = closedAtEnd(KafkaBrokers.three(folder));
    job = ClusterJob.onTopics(cluster, kafka, "graph.yaml");
    job.submit(2, "-d");
    run = closedAtEnd(new LiveRun(kafka, job));
    run.catchUp();
    assertThat(allPartitions()).allSatisfy(each -> assertThat(each.replicas()).hasSize(3));

    report("KILL_INPUT_LEADER", () -> recover(killLeaderOf("edges")));
    report("KILL_OUTPUT_LEADER", () -> recover(killLeaderOf(LiveRun.TROUBLED + ".graph-train")));
    report("KILL_COORDINATOR_BEFORE_COMMIT", () -> killCoordinatorBeforeCommit(false));
    report("KILL_COORDINATOR_AND_TASK_MANAGER", () -> killCoordinatorBeforeCommit(true));

    run.finishAndCompare(() -> job.calm().submit(2));
  }

  private record Outage(String topic, int leader) {}

  private Outage killLeaderOf(String topic) throws Exception {
    int leader = kafka.leaderOf(topic);
    assertThat(kafka.nodes.get(leader).isAlive()).isTrue();
    kafka.nodes.get(leader).close();
    return new Outage(topic, leader);
  }

  /** The next coordinator must take the commit: from the same task, or from a restored one. */
  private void killCoordinatorBeforeCommit(boolean taskManagerToo) throws Exception {
    Outage outage;
    try (Debugger debugger = new Debugger(Breakpoint.ABOUT_TO_COMMIT, job.publishers())) {
      FlinkCluster.Member committing = debugger.halt(() -> true);
      outage = killLeaderOf(TRANSACTIONS);
      if (taskManagerToo) {
        committing.jvm().crash();
      }
    }
    recover(outage);
  }

  /** The broker stays dead until the job has published new input without it. */
  private void recover(Outage outage) throws Exception {
    job.await(
        "another broker leads " + outage.topic(),
        () -> !List.of(-1, outage.leader()).contains(kafka.leaderOf(outage.topic())));
    run.catchUp();
    System.out.printf(
        "  broker %d took over from %d; the job has been restored %d times%n",
        kafka.leaderOf(outage.topic()),
        outage.leader(),
        job.checkpoints().at("/counts/restored").asInt());
    kafka.nodes.get(outage.leader()).start();
    job.await(
        "all replicas are in sync",
        () -> allPartitions().stream().allMatch(each -> each.isr().size() == 3));
  }

  private List<TopicPartitionInfo> allPartitions() throws Exception {
    Set<String> topics =
        kafka.admin.listTopics(new ListTopicsOptions().listInternal(true)).names().get();
    return kafka.partitions(topics);
  }
}
