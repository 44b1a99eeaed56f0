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
 * The split of each id and group, and when it was last seen. It lives on the heap. The store has a
 * log of the changes, which is rewritten once most of it is stale.
 */
final class SplitMemory {
  private static final StoredFormat FORMAT = new StoredFormat("split memory", 1);
  static final int SPLIT_BITS = 8;
  private static final long LATEST_TIME = Long.MAX_VALUE >> SPLIT_BITS;
  private static final int PAGE_KEYS = 1 << 15;
  private static final String FORGOTTEN = "seen/forgotten";
  private final StateStore store;

  /** Each key's time above its split, the least recently seen first. */
  private final Long2LongLinkedOpenHashMap seen = new Long2LongLinkedOpenHashMap();

  private LongLinkedOpenHashSet changed = new LongLinkedOpenHashSet();
  private int pages;
  private long logged;
  private long forgotten = Long.MIN_VALUE;

  SplitMemory(StateStore store) {
    this.store = store;
    for (Optional<WireReader> page = store.find(FORMAT, pageName(pages));
        page.isPresent();
        page = store.find(FORMAT, pageName(++pages))) {
      Table entries = Table.read(page.get());
      for (int i = 0; i < entries.size(); i++) {
        seen.putAndMoveToLast(entries.column(0).get(i), entries.column(1).get(i));
      }
      logged += entries.size();
    }
    store.find(FORMAT, FORGOTTEN).ifPresent(in -> forget(in.getLong()));
  }

  int size() {
    return seen.size();
  }

  /** The key's split, or {@link LinkedSamples#FREE}. */
  int split(long key) {
    return seen.containsKey(key)
        ? (int) seen.get(key) & ((1 << SPLIT_BITS) - 1)
        : LinkedSamples.FREE;
  }

  /** Times never fall from one call to the next. */
  void remember(long key, int split, long time) {
    long entry = Math.min(time, LATEST_TIME) << SPLIT_BITS | split;
    if (key != LinkedSamples.NO_KEY && seen.getOrDefault(key, ~entry) != entry) {
      seen.putAndMoveToLast(key, entry);
      changed.addAndMoveToLast(key);
    }
  }

  /** Forgets the keys that were last seen at this time or before. */
  void forget(long time) {
    forgotten = time;
    while (!seen.isEmpty()
        && seen.get(seen.firstLongKey()) >> SPLIT_BITS <= Math.min(time, LATEST_TIME - 1)) {
      changed.remove(seen.firstLongKey());
      seen.removeFirstLong();
    }
  }

  void save() {
    if (logged + changed.size() > 2L * seen.size()) {
      while (pages > 0) {
        store.remove(pageName(--pages));
      }
      logged = 0;
      log(seen.keySet().iterator());
    } else {
      log(changed.iterator());
    }
    changed = new LongLinkedOpenHashSet();
    store.write(FORMAT, FORGOTTEN, out -> out.putLong(forgotten));
  }

  private void log(LongIterator keys) {
    while (keys.hasNext()) {
      long[] page = LongIterators.unwrap(keys, PAGE_KEYS);
      store.write(
          FORMAT,
          pageName(pages++),
          Table.of(Column.of(page), Column.of(page.length, i -> seen.get(page[i]))));
      logged += page.length;
    }
  }

  private static String pageName(int page) {
    return "seen/" + page;
  }
}
