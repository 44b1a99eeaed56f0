package io.batchmill.state;

import io.batchmill.wire.StoredFormat;
import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import io.batchmill.wire.WireWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Buffers blocks by tick, and gives them back earliest tick first. Blocks stay on the heap until a
 * checkpoint or the heap budget moves them to the store, so a short wait costs no write. In the
 * store, small blocks of neighbouring ticks share a page, so that many small ticks cost few writes.
 *
 * <p>Sizes are estimates in rows, as {@code RowBlock.estimatedSize} gives them.
 */
public final class TickBuffer<T extends WireWritable> {
  private static final StoredFormat INDEX = new StoredFormat("index of waiting blocks", 1);

  /** What a block costs on the heap even when it is nearly empty. */
  private static final int BLOCK_OVERHEAD = 64;

  private static final int PAGE_SIZE = 1 << 13;

  private final StateStore store;
  private final StoredFormat pageFormat;
  private final String name;
  private final WireWritable.Reader<T> reader;
  private final long heapBudget;
  private final NavigableMap<Long, List<Entry<T>>> onHeap = new TreeMap<>();
  private final NavigableSet<Page> pages =
      new TreeSet<>(Comparator.comparingLong(Page::firstTick).thenComparingLong(Page::number));
  private long nextPage;
  private long heapSize;
  private long storedSize;
  private boolean indexChanged;

  /** The page of several ticks that was read last; the next tick is likely in it too. */
  private long cachedPage = -1;

  private List<Entry<Supplier<T>>> cachedEntries = List.of();

  private record Entry<B>(long tick, int size, B block) {}

  /**
   * The index entry of a stored page. Blocks before {@code firstTick} count as removed, though the
   * page still holds their bytes.
   */
  private record Page(long number, long firstTick, long lastTick, long size)
      implements WireWritable {
    @Override
    public void write(WireWriter out) {
      out.putLong(number).putLong(firstTick).putLong(lastTick).putLong(size);
    }

    static Page read(WireReader in) {
      return new Page(in.getLong(), in.getLong(), in.getLong(), in.getLong());
    }
  }

  /** Restores what {@link #save} last stored under the name. The budget is in rows. */
  public TickBuffer(
      StateStore store,
      StoredFormat pageFormat,
      String name,
      WireWritable.Reader<T> reader,
      long heapBudget) {
    this.store = store;
    this.pageFormat = pageFormat;
    this.name = name;
    this.reader = reader;
    this.heapBudget = heapBudget;
    store
        .find(INDEX, name)
        .ifPresent(
            in -> {
              nextPage = in.getLong();
              in.getAll(Page::read).forEach(this::addPage);
            });
  }

  /** Adds a block, given its estimated size in rows. */
  public void add(long tick, T block, int size) {
    Entry<T> entry = new Entry<>(tick, size + BLOCK_OVERHEAD, block);
    onHeap.computeIfAbsent(tick, t -> new ArrayList<>()).add(entry);
    heapSize += entry.size;
    if (heapSize > heapBudget) {
      spill();
    }
  }

  /** The earliest tick that has blocks; {@code Long.MAX_VALUE} if none has. */
  public long firstTick() {
    return Math.min(
        onHeap.isEmpty() ? Long.MAX_VALUE : onHeap.firstKey(),
        pages.isEmpty() ? Long.MAX_VALUE : pages.first().firstTick);
  }

  /** Whether there is a block of this tick or an earlier one. */
  public boolean hasUpTo(long tick) {
    return estimatedSize() > 0 && firstTick() <= tick;
  }

  public long estimatedSize() {
    return heapSize + storedSize;
  }

  /** The size of the first tick's blocks, and of the small ones that share a page with them. */
  public long estimatedSizeOf(long tick) {
    long size = estimatedSize(onHeap.getOrDefault(tick, List.of()));
    for (Page page : pagesOf(tick)) {
      size += page.size;
    }
    return size;
  }

  public long heapSize() {
    return heapSize;
  }

  /** Visits a tick's blocks in the order of their adding, without loading them all at once. */
  public void forEach(long tick, Consumer<T> action) {
    for (Page page : pagesOf(tick)) {
      for (Entry<Supplier<T>> entry : entries(page)) {
        if (entry.tick == tick) {
          action.accept(entry.block.get());
        }
      }
    }
    onHeap.getOrDefault(tick, List.of()).forEach(entry -> action.accept(entry.block));
  }

  /**
   * Reads a tick's blocks a page at a time. Meanwhile the buffer may be saved, and get blocks of
   * later ticks.
   */
  public Iterator<T> iterator(long tick) {
    spill();
    return pagesOf(tick).stream()
        .flatMap(page -> entries(page).stream())
        .filter(entry -> entry.tick == tick)
        .map(entry -> entry.block.get())
        .iterator();
  }

  public void remove(long tick) {
    for (Page page : pagesOf(tick)) {
      pages.remove(page);
      storedSize -= page.size;
      indexChanged = true;
      if (page.lastTick == tick) {
        store.remove(pageName(page.number));
      } else {
        addPage(pageOf(page.number, entries(page).stream().filter(e -> e.tick > tick).toList()));
      }
    }
    heapSize -= estimatedSize(onHeap.getOrDefault(tick, List.of()));
    onHeap.remove(tick);
  }

  /** Removes and returns the blocks of a tick. No earlier tick may be left. */
  public List<T> take(long tick) {
    List<T> blocks = new ArrayList<>();
    forEach(tick, blocks::add);
    remove(tick);
    return blocks;
  }

  public void save() {
    spill();
    if (indexChanged) {
      store.write(INDEX, name, out -> out.putLong(nextPage).putAll(pages));
      indexChanged = false;
    }
  }

  private List<Page> pagesOf(long tick) {
    if (tick > firstTick()) {
      throw new IllegalArgumentException(name + " still holds a tick before " + tick);
    }
    return pages.isEmpty()
        ? List.of()
        : List.copyOf(pages.headSet(new Page(Long.MAX_VALUE, tick, tick, 0)));
  }

  private List<Entry<Supplier<T>>> entries(Page page) {
    if (page.number == cachedPage) {
      return cachedEntries;
    }
    List<Entry<Supplier<T>>> entries =
        store
            .read(pageFormat, pageName(page.number))
            .getAll(in -> new Entry<>(in.getLong(), in.getInt(), in.getLazily(reader)));
    if (page.firstTick < page.lastTick) {
      cachedPage = page.number;
      cachedEntries = entries;
    }
    return entries;
  }

  /** Moves the blocks on the heap to the store. */
  public void spill() {
    List<Entry<T>> pageEntries = new ArrayList<>();
    long pageSize = 0;
    for (List<Entry<T>> ofTick : onHeap.values()) {
      for (Entry<T> entry : ofTick) {
        if (pageSize + entry.size > PAGE_SIZE) {
          writePage(pageEntries);
          pageEntries.clear();
          pageSize = 0;
        }
        pageEntries.add(entry);
        pageSize += entry.size;
      }
    }
    writePage(pageEntries);
    onHeap.clear();
    heapSize = 0;
  }

  private void writePage(List<Entry<T>> entries) {
    if (entries.isEmpty()) {
      return;
    }
    store.write(
        pageFormat,
        pageName(nextPage),
        out ->
            out.putAll(
                entries,
                entry ->
                    out.putLong(entry.tick)
                        .putInt(entry.size)
                        .putBytes(new WireWriter().put(entry.block).toBytes())));
    addPage(pageOf(nextPage++, entries));
    indexChanged = true;
  }

  private void addPage(Page page) {
    pages.add(page);
    storedSize += page.size;
  }

  private static Page pageOf(long number, List<? extends Entry<?>> entries) {
    return new Page(
        number,
        entries.get(0).tick(),
        entries.get(entries.size() - 1).tick(),
        estimatedSize(entries));
  }

  private static long estimatedSize(List<? extends Entry<?>> entries) {
    long size = 0;
    for (Entry<?> entry : entries) {
      size += entry.size;
    }
    return size;
  }

  private String pageName(long number) {
    return name + "/" + number;
  }
}
