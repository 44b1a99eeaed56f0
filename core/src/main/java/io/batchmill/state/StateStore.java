package io.batchmill.state;

import static java.util.Objects.requireNonNull;

import io.batchmill.wire.StoredFormat;
import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.Optional;

/** Stores named, versioned values of any size, by cutting each into pages of bounded size. */
public final class StateStore {
  private static final int PAGE_BYTES = 1 << 20;

  private final KeyValueState state;

  public StateStore(KeyValueState state) {
    this.state = state;
  }

  /**
   * Returns the number of bytes written. The last page is never full, which tells a reader where
   * the value ends.
   */
  public int write(StoredFormat format, String name, WireWritable value) {
    byte[] bytes = format.write(value);
    int page = 0;
    for (int from = 0; from <= bytes.length; from += PAGE_BYTES) {
      state.put(
          pageName(name, page++),
          bytes.length < PAGE_BYTES
              ? bytes
              : Arrays.copyOfRange(bytes, from, Math.min(bytes.length, from + PAGE_BYTES)));
    }
    removePages(name, page);
    return bytes.length;
  }

  public Optional<WireReader> find(StoredFormat format, String name) {
    byte[] page = state.get(pageName(name, 0));
    if (page == null) {
      return Optional.empty();
    }
    ByteArrayOutputStream whole = new ByteArrayOutputStream(page.length);
    whole.writeBytes(page);
    for (int next = 1; page.length == PAGE_BYTES; next++) {
      page =
          requireNonNull(
              state.get(pageName(name, next)), () -> "the state lacks a part of " + name);
      whole.writeBytes(page);
    }
    return Optional.of(format.open(whole.toByteArray()));
  }

  public WireReader read(StoredFormat format, String name) {
    return find(format, name)
        .orElseThrow(() -> new IllegalStateException("the state lacks " + name));
  }

  public void remove(String name) {
    removePages(name, 0);
  }

  private void removePages(String name, int first) {
    int page = first;
    while (state.remove(pageName(name, page))) {
      page++;
    }
  }

  private static String pageName(String name, int page) {
    return name + "#" + page;
  }
}
