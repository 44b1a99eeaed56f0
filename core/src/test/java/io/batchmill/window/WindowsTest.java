package io.batchmill.window;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

class WindowsTest {
  @Test
  void windowsWithABackfillAgreeWithAListOfTheirStarts() {
    Random random = new Random(1);
    for (int trial = 0; trial < 200; trial++) {
      long length = 1L + random.nextInt(7);
      long backfillLength = random.nextInt(20);
      long end = length * (random.nextInt(20) - 10);
      Windows windows =
          backfillLength == 0 ? new Windows(length) : new Windows(length, backfillLength, end);
      TreeSet<Long> starts = new TreeSet<>();
      for (long time = -200; time < 200; time++) {
        if (time % (backfillLength > 0 && time < end ? backfillLength : length) == 0) {
          starts.add(time);
        }
      }
      long history = random.nextInt(30);
      for (long time = -100; time < 100; time++) {
        long start = starts.floor(time);
        long next = starts.higher(time);
        long number = windows.number(time);
        assertThat(
                List.of(
                    windows.start(time),
                    windows.end(time),
                    windows.startOfNumber(number),
                    windows.startOfNumber(number + 1)))
            .as("%s at %d", windows, time)
            .containsExactly(start, next, start, next);
        assertThat(windows.reach(history))
            .isGreaterThanOrEqualTo(start - starts.floor(start - history));
      }
    }
  }
}
