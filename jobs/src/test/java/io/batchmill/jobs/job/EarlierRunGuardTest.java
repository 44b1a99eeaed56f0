package io.batchmill.jobs.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.batchmill.operators.settings.SettingException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptionsInternal;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("integration")
class EarlierRunGuardTest {
  @TempDir Path folder;
  private final Configuration settings =
      Configuration.fromMap(Map.of("high-availability.type", "zookeeper"));
  private final StreamExecutionEnvironment env =
      StreamExecutionEnvironment.createLocalEnvironment(
          1, Configuration.fromMap(Map.of("rest.bind-address", "127.0.0.1")));

  @BeforeEach
  void writeJob() throws IOException {
    Files.writeString(folder.resolve("edges.csv"), "src,dst\n1,2\n");
    Files.writeString(
        folder.resolve("job.yaml"),
        "feeds: {g: {kind: graph, input: {file: edges.csv}, output: {dir: out}}}");
  }

  @Test
  void aSubmissionIsRefusedAtOnce() throws IOException {
    leaveEarlierRun();
    assertThatThrownBy(this::graph).isInstanceOf(SettingException.class);
  }

  @Test
  void aHighlyAvailableApplicationIsRefusedByAJobThatFails() throws IOException {
    leaveEarlierRun();
    becomeApplication();
    env.enableCheckpointing(1000);
    StreamGraph refusal = graph();
    assertThatThrownBy(() -> env.execute(refusal))
        .rootCause()
        .isInstanceOf(SettingException.class)
        .hasMessageContaining("earlier run");
  }

  @Test
  void aHighlyAvailableApplicationStartsOnAnUnusedOutput() throws IOException {
    becomeApplication();
    assertThat(graph().getJobName()).isEqualTo("batchmill: job");
  }

  @Test
  void aSavepointLetsAJobGoOn() throws IOException {
    leaveEarlierRun();
    becomeApplication();
    settings.set(StateRecoveryOptions.SAVEPOINT_PATH, "savepoint");
    assertThat(graph().getJobName()).isEqualTo("batchmill: job");
  }

  private void becomeApplication() {
    settings.set(PipelineOptionsInternal.PIPELINE_FIXED_JOB_ID, new JobID().toString());
  }

  private void leaveEarlierRun() throws IOException {
    Files.createFile(
        Files.createDirectories(folder.resolve("out/train")).resolve("000000000.safetensors"));
  }

  private StreamGraph graph() throws IOException {
    return EarlierRunGuard.graphOf(Job.load(folder.resolve("job.yaml"), List.of()), env, settings);
  }
}
