package io.batchmill.state;

import static org.assertj.core.api.Assertions.assertThat;

import io.batchmill.wire.StoredFormat;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class StateStoreTest {
  private static final StoredFormat FORMAT = new StoredFormat("test", 1);
  private final HeapKeyValueState state = new HeapKeyValueState();
  private final StateStore store = new StateStore(state);

  @Test
  void aValueOfAnySizeComesBackAndLeavesNothingBehind() {
    // The middle sizes end just before, at and after the end of a page.
    for (int size : new int[] {3 << 20, (1 << 20) - 9, (1 << 20) - 8, (1 << 20) - 7, 0}) {
      byte[] value = new byte[size];
      new SplittableRandom(size).nextBytes(value);
      store.write(FORMAT, "a", out -> out.putBytes(value));
      assertThat(store.read(FORMAT, "a").getBytes()).isEqualTo(value);
      assertThat(state.values()).hasSize((size + 8) / (1 << 20) + 1);
    }
    store.remove("a");
    assertThat(state.values()).isEmpty();
    assertThat(store.find(FORMAT, "a")).isEmpty();
  }
}
