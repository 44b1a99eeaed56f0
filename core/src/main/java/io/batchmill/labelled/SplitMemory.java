package io.batchmill.labelled;

import io.batchmill.columnar.Column;
import io.batchmill.columnar.Table;
import io.batchmill.state.StateStore;
import io.batchmill.wire.StoredFormat;
import io.batchmill.wire.WireReader;
import it.unimi.dsi.fastutil.longs.Long2LongLinkedOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongIterator;
import it.unimi.dsi.fastutil.longs.LongIterators;
import it.unimi.dsi.fastutil.longs.LongLinkedOpenHashSet;
import java.util.Optional;

/**
 * Remembers the split of each id and group, and when it was last seen. The map is on the heap. The
 * store has a log of its changes, which is rewritten once most of it is stale.
 */
final class SplitMemory {
  private static final StoredFormat FORMAT = new StoredFormat("split memory", 1);
  static final int SPLIT_BITS = 8;
  private static final long LATEST_TIME = Long.MAX_VALUE >> SPLIT_BITS;
  private static final int PAGE_KEYS = 1 << 15;
  private static final String FORGOTTEN = "seen/forgotten";
  private final StateStore store;

  /**
   * Maps each key to its time in the upper bits and its split in the lower, least recently seen
   * first.
   */
  private final Long2LongLinkedOpenHashMap seen = new Long2LongLinkedOpenHashMap();

  private LongLinkedOpenHashSet changed = new LongLinkedOpenHashSet();
  private int pageCount;
  private long loggedEntries;
  private long forgottenUpTo = Long.MIN_VALUE;

  SplitMemory(StateStore store) {
    this.store = store;
    for (Optional<WireReader> page = store.find(FORMAT, pageName(pageCount));
        page.isPresent();
        page = store.find(FORMAT, pageName(++pageCount))) {
      Table entries = Table.read(page.get());
      for (int i = 0; i < entries.size(); i++) {
        seen.putAndMoveToLast(entries.column(0).get(i), entries.column(1).get(i));
      }
      loggedEntries += entries.size();
    }
    store.find(FORMAT, FORGOTTEN).ifPresent(in -> forget(in.getLong()));
  }

  int size() {
    return seen.size();
  }

  /** The key's split, or {@link LinkedSamples#NO_SPLIT}. */
  int split(long key) {
    return seen.containsKey(key)
        ? (int) seen.get(key) & ((1 << SPLIT_BITS) - 1)
        : LinkedSamples.NO_SPLIT;
  }

  /** Records a key's split. The time must not be earlier than that of the previous call. */
  void remember(long key, int split, long time) {
    long entry = Math.min(time, LATEST_TIME) << SPLIT_BITS | split;
    if (key != LinkedSamples.NO_KEY && seen.getOrDefault(key, ~entry) != entry) {
      seen.putAndMoveToLast(key, entry);
      changed.addAndMoveToLast(key);
    }
  }

  /** Forgets the keys that were last seen at this time or before. */
  void forget(long time) {
    forgottenUpTo = time;
    while (!seen.isEmpty()
        && seen.get(seen.firstLongKey()) >> SPLIT_BITS <= Math.min(time, LATEST_TIME - 1)) {
      changed.remove(seen.firstLongKey());
      seen.removeFirstLong();
    }
  }

  void save() {
    if (loggedEntries + changed.size() > 2L * seen.size()) {
      while (pageCount > 0) {
        store.remove(pageName(--pageCount));
      }
      loggedEntries = 0;
      appendToLog(seen.keySet().iterator());
    } else {
      appendToLog(changed.iterator());
    }
    changed = new LongLinkedOpenHashSet();
    store.write(FORMAT, FORGOTTEN, out -> out.putLong(forgottenUpTo));
  }

  private void appendToLog(LongIterator keys) {
    while (keys.hasNext()) {
      long[] page = LongIterators.unwrap(keys, PAGE_KEYS);
      store.write(
          FORMAT,
          pageName(pageCount++),
          Table.of(Column.of(page), Column.of(page.length, i -> seen.get(page[i]))));
      loggedEntries += page.length;
    }
  }

  private static String pageName(int page) {
    return "seen/" + page;
  }
}
