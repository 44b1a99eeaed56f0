package io.batchmill.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.batchmill.operators.settings.SettingException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ExecutionException;
import org.apache.flink.util.SerializedThrowable;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BatchmillCommandTest {
  @ParameterizedTest
  @CsvSource({
    "publsh, Did you mean: batchmill publish",
    "--, Missing required subcommand",
    "publish lines.txt, --topic",
    "publish absent.txt --topic t, there is no file absent.txt",
    "publish - --topic t --partitions 0, --partitions must be at least 1",
    "broker --port 70000, --port must be from 0 to 65535",
    "inspect, either a folder or --topic",
    "inspect absent --topic t, either a folder or --topic",
    "inspect absent, there is no folder absent",
    "inspect src, src holds no batches",
    "inspect --topic t --bootstrap-server portless, Invalid url in bootstrap.servers: portless"
  })
  void aWrongCallIsExplainedWithoutAStackTrace(String line, String explanation) {
    Call call = Call.of((Object[]) line.split(" "));
    assertThat(call.status()).isEqualTo(2);
    assertThat(call.err()).startsWith("error: ").contains(explanation).doesNotContain("\tat ");
    assertThat(call.out()).isEmpty();
  }

  @Test
  void devicesStartsWithTheCpu() {
    Call call = Call.of("devices");
    assertThat(call.status()).isZero();
    assertThat(call.out()).startsWith("cpu: ").contains("tornado");
  }

  @Test
  void aSettingIsFoundInsideAFailedFlinkJob() {
    Throwable task =
        new RuntimeException("task failed", new SettingException("kernels: no device"));
    assertThat(Failure.of(new ExecutionException(new SerializedThrowable(task))))
        .isEqualTo(new Failure("kernels: no device", true));
  }

  @Test
  void aFailureSaysWhatWasBeingDoneAndWhyItFailed(@TempDir Path dir) {
    IOException missing =
        Assertions.assertThrows(IOException.class, () -> Files.readString(dir.resolve("a")));
    Throwable task = new UncheckedIOException("cannot resume", new IOException(missing));
    assertThat(Failure.of(new IllegalStateException("job failed", new SerializedThrowable(task))))
        .isEqualTo(
            new Failure("cannot resume: no such file or folder: " + dir.resolve("a"), false));
  }
}
