package io.batchmill.operators.feed;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class FreshnessGaugeTest {
  @Test
  void isTheAgeOfTheOldestEventThatACheckpointPublished() {
    FreshnessGauge freshness = new FreshnessGauge();
    freshness.planned(300);
    freshness.planned(100);
    freshness.checkpointStarted(1);
    freshness.planned(400);
    freshness.checkpointStarted(2);
    freshness.planned(900);
    freshness.checkpointStarted(3);
    assertThat(freshness.millis()).isNaN();
    freshness.checkpointCompleted(2, 1000);
    assertThat(freshness.millis()).isEqualTo(900);
    freshness.checkpointCompleted(3, 1200);
    freshness.checkpointStarted(4);
    freshness.checkpointCompleted(4, 5000);
    assertThat(freshness.millis()).isEqualTo(300);
  }
}
