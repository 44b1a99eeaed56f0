package io.batchmill.options;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.flink.util.TimeUtils;
import org.junit.jupiter.api.Test;

/** Compares the durations of job files with Flink's, which is why it is not in core. */
class DurationsTest {
  private static final List<String> AMOUNTS =
      List.of("", "0", "1", "007", "90", "86400", "-1", "+1", "1.5", " 3", "9".repeat(30));
  private static final List<String> UNITS =
      List.of(
          ("|d|day|days|ds|h|H|hs|hour|Hours|m|min|mins|minute|minutes|s|sec|secs|second|seconds|ms"
                  + "|milli|millis|millisecond|milliseconds|µs|us|micro|micros|microsecond"
                  + "|microseconds|ns|nano|nanos|nanosecond|nanoseconds|w|s s|PT1S|p2d|-PT1S|PT-1S")
              .split("\\|"));

  @Test
  void parsesAsFlinkDoes() {
    int accepted = 0;
    for (String amount : AMOUNTS) {
      for (String unit : UNITS) {
        for (String text : List.of(amount + unit, amount + " " + unit + " ")) {
          Optional<Duration> expected = inMillis(TimeUtils::parseDuration, text);
          assertThat(inMillis(Durations::parse, text)).as("'%s'", text).isEqualTo(expected);
          if (expected.isPresent()) {
            accepted++;
          }
        }
      }
    }
    assertThat(accepted).isGreaterThan(300);
  }

  private static Optional<Duration> inMillis(Function<String, Duration> parser, String text) {
    try {
      return Optional.of(Duration.ofMillis(parser.apply(text).toMillis()));
    } catch (IllegalArgumentException | ArithmeticException e) {
      return Optional.empty();
    }
  }
}
