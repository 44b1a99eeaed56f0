package io.batchmill.dictionary;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.batchmill.batch.Note;
import io.batchmill.state.StateStore;
import io.batchmill.state.TickBuffer;
import io.batchmill.wire.StoredFormat;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntOpenHashSet;
import it.unimi.dsi.fastutil.ints.IntSet;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Numbers a feed's keys by first appearance, a tick at a time. */
public final class Dictionary {
  private static final StoredFormat WAITING = new StoredFormat("waiting keys", 1);
  private static final int HEAP_BUDGET = 1 << 20;

  private final List<IdSpace> spaces;
  private final DictionaryEntries entries;
  private final TickBuffer<BlockKeys> waiting;
  private final int[] sizes;
  private final int[] nextIds;
  private final List<IntSet> taken = new ArrayList<>();
  private int published;

  public Dictionary(List<IdSpace> spaces, StateStore store) {
    this.spaces = spaces;
    this.entries = new DictionaryEntries(spaces.stream().map(IdSpace::name).toList(), store);
    this.waiting = new TickBuffer<>(store, WAITING, "keys", BlockKeys::read, HEAP_BUDGET);
    this.sizes = new int[spaces.size()];
    this.nextIds = spaces.stream().mapToInt(IdSpace::firstId).toArray();
    this.published = entries.size();
    spaces.forEach(space -> taken.add(new IntOpenHashSet(space.reserved())));
    for (int entry = 0; entry < entries.size(); entry++) {
      count(entries.keys.space(entry), entries.id(entry));
    }
    for (int space = 0; space < spaces.size(); space++) {
      addPreset(space);
    }
  }

  private void addPreset(int space) {
    spaces
        .get(space)
        .preset()
        .forEach(
            (key, id) -> {
              byte[] bytes = key.getBytes(UTF_8);
              int entry = entries.keys.find(space, bytes, 0, bytes.length);
              if (entry < 0
                  && (id < spaces.get(space).firstId()
                      || id >= nextIds[space]
                      || taken.get(space).contains((int) id))) {
                entries.add(space, bytes, 0, bytes.length, id);
                count(space, id);
              } else if (entry < 0 || entries.id(entry) != id) {
                throw new IllegalStateException(
                    "the settings give "
                        + spaces.get(space).name()
                        + " '"
                        + key
                        + "' the id "
                        + id
                        + ", which the state's dictionary contradicts");
              }
            });
  }

  public void add(BlockKeys keys) {
    waiting.add(keys.tick(), keys, keys.size());
  }

  /** Numbers the ticks up to the watermark. New entries are published ahead of their ids. */
  public void assignIds(long watermark, Consumer<Note> publish, Consumer<BlockIds> reply) {
    publishNew(publish);
    while (waiting.hasUpTo(watermark)) {
      long tick = waiting.firstTick();
      int firstAdded = entries.size();
      LongArrayList firstPositions = new LongArrayList();
      Queue<int[]> knownBefore = addNewKeys(tick, firstPositions);
      publishNew(publish);
      Map<String, Integer> sizesNow = sizes();

      waiting.forEach(
          tick,
          keys -> {
            Map<Integer, String> names = new HashMap<>();
            IntArrayList added = new IntArrayList();
            int[] found = knownBefore.remove();
            int[] ids = idsOf(keys, found);
            for (int key = 0; key < ids.length; key++) {
              int entry = found[key];
              if (entry >= 0
                  && spaces.get(keys.spaces().getInt(key)).audience()
                      == IdSpace.Audience.READERS_AND_ROWS) {
                names.put(ids[key], entries.key(entry));
              }
              if (entry >= firstAdded
                  && keys.times().get(key) != KeyOccurrences.LOOKUP
                  && keys.positions().get(key) == firstPositions.getLong(entry - firstAdded)) {
                added.add(key);
              }
            }
            reply.accept(
                new BlockIds(
                    tick,
                    keys.blockId(),
                    ids,
                    added.toIntArray(),
                    new DictionarySlice(sizesNow, names)));
          });
      waiting.remove(tick);
    }
  }

  /**
   * Finds the entries that were lacking, too. The ids are fetched in a loop of their own, to
   * overlap its cache misses.
   */
  private int[] idsOf(BlockKeys keys, int[] found) {
    for (int key = 0; key < found.length; key++) {
      if (found[key] < 0) {
        found[key] = keys.findIn(entries.keys, key);
      }
    }
    int[] ids = new int[found.length];
    for (int key = 0; key < found.length; key++) {
      ids[key] = found[key] < 0 ? BlockIds.ABSENT : entries.id(found[key]);
    }
    return ids;
  }

  /**
   * Returns, for each block in turn, the entries that its keys had before.
   *
   * @param firstPositions gets, for each new entry, the position of its first mention
   */
  private Queue<int[]> addNewKeys(long tick, LongArrayList firstPositions) {
    Queue<int[]> known = new ArrayDeque<>();
    KeyOccurrences unseen = new KeyOccurrences(0);
    waiting.forEach(
        tick,
        keys -> {
          int[] found = keys.findIn(entries.keys);
          known.add(found);
          for (int key = 0; key < found.length; key++) {
            if (found[key] < 0
                && keys.times().get(key) != KeyOccurrences.LOOKUP
                && hasRoom(keys.spaces().getInt(key))) {
              keys.addTo(unseen, key);
            }
          }
        });
    for (int key : unseen.inInputOrder()) {
      int space = unseen.keys.space(key);
      if (hasRoom(space)) {
        skipTakenIds(space);
        entries.add(
            space,
            unseen.keys.bytes(),
            unseen.keys.start(key),
            unseen.keys.start(key + 1),
            nextIds[space]);
        count(space, nextIds[space]);
        firstPositions.add(unseen.position(key));
      }
    }
    return known;
  }

  private boolean hasRoom(int space) {
    return sizes[space] < spaces.get(space).maxSize();
  }

  /** All ids below the next one are in use, so only those above it need remembering. */
  private void count(int space, int id) {
    sizes[space]++;
    skipTakenIds(space);
    if (id == nextIds[space]) {
      nextIds[space]++;
    } else {
      taken.get(space).add(id);
    }
  }

  private void skipTakenIds(int space) {
    while (taken.get(space).contains(nextIds[space])) {
      nextIds[space]++;
    }
  }

  private void publishNew(Consumer<Note> publish) {
    for (; published < entries.size(); published++) {
      if (spaces.get(entries.keys.space(published)).isPublished()) {
        publish.accept(entries.note(published));
      }
    }
  }

  public Map<String, Integer> sizes() {
    Map<String, Integer> named = new TreeMap<>();
    for (int space = 0; space < sizes.length; space++) {
      named.put(spaces.get(space).name(), sizes[space]);
    }
    return named;
  }

  /** Preset entries count as stored only once they have been published. */
  public void save() {
    if (published == entries.size()) {
      entries.save();
    }
    waiting.save();
  }
}
