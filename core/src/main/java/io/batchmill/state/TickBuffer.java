package io.batchmill.state;

import io.batchmill.wire.StoredFormat;
import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import io.batchmill.wire.WireWriter;
import java.util.ArrayList;
import java.util.Comparator;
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
 * <p>A block's weight estimates its size in rows.
 */
public final class TickBuffer<T extends WireWritable> {
  private static final StoredFormat INDEX = new StoredFormat("index of waiting blocks", 1);

  /** What a block costs on the heap even when it is nearly empty. */
  private static final int BLOCK_WEIGHT = 64;

  private static final int PAGE_WEIGHT = 1 << 13;

  private final StateStore store;
  private final StoredFormat pageFormat;
  private final String name;
  private final WireWritable.Reader<T> reader;
  private final long heapBudget;
  private final NavigableMap<Long, List<Entry<T>>> onHeap = new TreeMap<>();
  private final NavigableSet<Page> pages =
      new TreeSet<>(Comparator.comparingLong(Page::firstTick).thenComparingLong(Page::number));
  private long nextPage;
  private long heapWeight;
  private long storedWeight;
  private boolean indexChanged;

  /** The page of several ticks that was read last; the next tick is likely in it too. */
  private long cachedPage = -1;

  private List<Entry<Supplier<T>>> cachedEntries = List.of();

  private record Entry<B>(long tick, int weight, B block) {}

  /**
   * The index entry of a stored page. Blocks before {@code firstTick} count as removed, though the
   * page still holds their bytes.
   */
  private record Page(long number, long firstTick, long lastTick, long weight)
      implements WireWritable {
    @Override
    public void write(WireWriter out) {
      out.putLong(number).putLong(firstTick).putLong(lastTick).putLong(weight);
    }

    static Page read(WireReader in) {
      return new Page(in.getLong(), in.getLong(), in.getLong(), in.getLong());
    }
  }

  /** Restores what {@link #save} last stored under the name. The budget is in units of weight. */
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

  /** Adds a block whose weight is about its number of rows. */
  public void add(long tick, T block, int weight) {
    Entry<T> entry = new Entry<>(tick, weight + BLOCK_WEIGHT, block);
    onHeap.computeIfAbsent(tick, t -> new ArrayList<>()).add(entry);
    heapWeight += entry.weight;
    if (heapWeight > heapBudget) {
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
    return weight() > 0 && firstTick() <= tick;
  }

  public long weight() {
    return heapWeight + storedWeight;
  }

  public long heapWeight() {
    return heapWeight;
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

  public void remove(long tick) {
    for (Page page : pagesOf(tick)) {
      pages.remove(page);
      storedWeight -= page.weight;
      indexChanged = true;
      if (page.lastTick == tick) {
        store.remove(pageName(page.number));
      } else {
        addPage(pageOf(page.number, entries(page).stream().filter(e -> e.tick > tick).toList()));
      }
    }
    heapWeight -= weight(onHeap.getOrDefault(tick, List.of()));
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
    long pageWeight = 0;
    for (List<Entry<T>> ofTick : onHeap.values()) {
      for (Entry<T> entry : ofTick) {
        if (pageWeight + entry.weight > PAGE_WEIGHT) {
          writePage(pageEntries);
          pageEntries.clear();
          pageWeight = 0;
        }
        pageEntries.add(entry);
        pageWeight += entry.weight;
      }
    }
    writePage(pageEntries);
    onHeap.clear();
    heapWeight = 0;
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
                        .putInt(entry.weight)
                        .putBytes(new WireWriter().put(entry.block).toBytes())));
    addPage(pageOf(nextPage++, entries));
    indexChanged = true;
  }

  private void addPage(Page page) {
    pages.add(page);
    storedWeight += page.weight;
  }

  private static Page pageOf(long number, List<? extends Entry<?>> entries) {
    return new Page(
        number, entries.get(0).tick(), entries.get(entries.size() - 1).tick(), weight(entries));
  }

  private static long weight(List<? extends Entry<?>> entries) {
    long weight = 0;
    for (Entry<?> entry : entries) {
      weight += entry.weight;
    }
    return weight;
  }

  private String pageName(long number) {
    return name + "/" + number;
  }
}
