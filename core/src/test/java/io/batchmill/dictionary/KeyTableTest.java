package io.batchmill.dictionary;

import static org.assertj.core.api.Assertions.assertThat;

import io.batchmill.columnar.Column;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class KeyTableTest {
  @Test
  void keysOfAnyLengthAreNumberedAsAMapWould() {
    SplittableRandom random = new SplittableRandom(1);
    KeyTable table = new KeyTable();
    Map<String, Integer> model = new HashMap<>();
    for (int i = 0; i < 50_000; i++) {
      byte[] buffer = new byte[random.nextInt(20)];
      for (int at = 0; at < buffer.length; at++) {
        buffer[at] = (byte) (random.nextInt(8) == 0 ? -1 : 0);
      }
      int from = random.nextInt(buffer.length + 1);
      int to = random.nextInt(from, buffer.length + 1);
      int space = random.nextInt(2);
      String name = space + Arrays.toString(Arrays.copyOfRange(buffer, from, to));
      assertThat(table.findAll(Column.constant(1, space), buffer, Column.of(new int[] {from, to})))
          .containsExactly(model.getOrDefault(name, -1));
      assertThat(table.add(space, buffer, from, to))
          .isEqualTo(model.computeIfAbsent(name, unused -> model.size()));
    }
  }
}
