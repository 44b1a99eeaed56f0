package io.batchmill.jobs.job;

import io.batchmill.operators.settings.SettingException;
import java.io.IOException;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptionsInternal;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.runtime.jobmanager.HighAvailabilityMode;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.streaming.api.graph.StreamGraph;

/**
 * Keeps a job on a cluster from writing after an earlier run, unless it has that run's state.
 *
 * <p>A highly available application runs {@code main} again when its JobManager recovers, and
 * cannot tell that from a first start, so it must not throw. But Flink ignores what a recovering
 * {@code main} submits. So there the refusal is a job, which fails at a first start and never runs
 * otherwise.
 */
final class EarlierRunGuard {
  private EarlierRunGuard() {}

  static StreamGraph graphOf(Job job, StreamExecutionEnvironment env, Configuration settings)
      throws IOException {
    boolean resuming = settings.contains(StateRecoveryOptions.SAVEPOINT_PATH);
    if (resuming || !isHighlyAvailableApplication(settings)) {
      return job.build(env, resuming);
    }
    try {
      for (ConfiguredFeed feed : job.feeds()) {
        feed.output().requireUnused();
      }
    } catch (SettingException used) {
      env.fromData(String.valueOf(used.getMessage()))
          .map(EarlierRunGuard::fail, Types.STRING)
          .name("refuse to start")
          .sinkTo(new DiscardingSink<>());
      return env.getStreamGraph();
    }
    return job.build(env, true);
  }

  private static boolean isHighlyAvailableApplication(Configuration settings) {
    return HighAvailabilityMode.isHighAvailabilityModeActivated(settings)
        && settings.contains(PipelineOptionsInternal.PIPELINE_FIXED_JOB_ID);
  }

  private static String fail(String reason) {
    throw new SuppressRestartsException(new SettingException(reason));
  }
}
