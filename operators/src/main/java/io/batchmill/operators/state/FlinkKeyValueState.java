package io.batchmill.operators.state;

import io.batchmill.state.KeyValueState;
import java.util.concurrent.Callable;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.streaming.api.operators.KeyContext;
import org.apache.flink.util.FlinkRuntimeException;
import org.jspecify.annotations.Nullable;

/**
 * Exposes the {@link MapState} of one Flink key as a {@link KeyValueState}. It sets the operator's
 * current key at each access, so it works whichever record is being processed.
 */
record FlinkKeyValueState(KeyContext operator, int key, MapState<String, byte[]> state)
    implements KeyValueState {
  @Override
  public byte @Nullable [] get(String name) {
    return underKey(() -> state.get(name));
  }

  @Override
  public void put(String name, byte[] value) {
    underKey(
        () -> {
          state.put(name, value);
          return true;
        });
  }

  @Override
  public boolean remove(String name) {
    return underKey(
        () -> {
          boolean present = state.contains(name);
          if (present) {
            state.remove(name);
          }
          return present;
        });
  }

  private <T> T underKey(Callable<T> access) {
    operator.setCurrentKey(key);
    try {
      return access.call();
    } catch (Exception e) {
      throw new FlinkRuntimeException("could not reach the state", e);
    }
  }
}
