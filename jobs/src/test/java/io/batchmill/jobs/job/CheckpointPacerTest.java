package io.batchmill.jobs.job;

import static org.assertj.core.api.Assertions.assertThat;

import io.batchmill.operators.feed.CheckpointDemand;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.flink.api.common.JobID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class CheckpointPacerTest {
  private final BlockingQueue<CompletableFuture<Void>> started = new LinkedBlockingQueue<>();

  @Test
  @Timeout(60)
  void neitherAFailureNorARunningCheckpointLosesADemand() throws Exception {
    CheckpointDemand demand = new CheckpointDemand(new JobID());
    try (CheckpointPacer pacer =
        new CheckpointPacer(demand, this::startCheckpoint, Duration.ZERO)) {
      pacer.start();
      demand.ask();
      started.take().completeExceptionally(new Exception("a task is not running"));

      CompletableFuture<Void> retry = started.take();
      demand.ask();
      demand.ask();
      assertThat(started).isEmpty();
      retry.complete(null);

      assertThat(started.take()).isNotSameAs(retry);
    }
  }

  private CompletableFuture<Void> startCheckpoint() {
    CompletableFuture<Void> checkpoint = new CompletableFuture<>();
    started.add(checkpoint);
    return checkpoint;
  }
}
