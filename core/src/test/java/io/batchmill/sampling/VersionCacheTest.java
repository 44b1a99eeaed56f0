package io.batchmill.sampling;

import static org.assertj.core.api.Assertions.assertThat;

import io.batchmill.columnar.Column;
import java.util.Random;
import org.junit.jupiter.api.Test;

class VersionCacheTest {
  @Test
  void neverGivesTheVersionOfAnotherNodeOrType() {
    Random random = new Random(1);
    VersionCache cache = new VersionCache();
    int hits = 0;
    for (int turn = 0; turn < 2000; turn++) {
      long node = (random.nextLong(8) - 2) << (20 * random.nextInt(3));
      int type = 4 * random.nextInt(3);
      long version = 100 * node + type + 1;
      long found = cache.find(Column.constant(1, node), Column.constant(1, type))[0];
      assertThat(found).isIn(version, VersionCache.ABSENT);
      hits += found == version ? 1 : 0;
      cache.put(node, type, version);
    }
    assertThat(hits).isGreaterThan(300);
  }
}
