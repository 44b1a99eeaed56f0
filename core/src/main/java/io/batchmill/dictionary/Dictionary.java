package io.batchmill.dictionary;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.batchmill.batch.Note;
import io.batchmill.state.StateStore;
import io.batchmill.state.TickBuffer;
import io.batchmill.wire.StoredFormat;
import it.unimi.dsi.fastutil.ints.IntOpenHashSet;
import it.unimi.dsi.fastutil.ints.IntSet;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Assigns ids to a feed's keys in order of first occurrence. It works a whole tick at a time, so
 * the ids do not depend on the order in which blocks arrive.
 */
public final class Dictionary {
  private static final StoredFormat PENDING_KEYS = new StoredFormat("waiting keys", 1);
  private static final int HEAP_BUDGET_ROWS = 1 << 20;

  private final List<IdSpace> spaces;
  private final DictionaryEntries entries;
  private final TickBuffer<BlockKeys> pending;
  private final int[] sizes;
  private final int[] nextIds;
  private final int[] lastEntries;
  private final List<IntSet> takenIds = new ArrayList<>();
  private int publishedEntries;

  public Dictionary(List<IdSpace> spaces, StateStore store) {
    this.spaces = spaces;
    this.entries = new DictionaryEntries(spaces.stream().map(IdSpace::name).toList(), store);
    this.pending = new TickBuffer<>(store, PENDING_KEYS, "keys", BlockKeys::read, HEAP_BUDGET_ROWS);
    this.sizes = new int[spaces.size()];
    this.lastEntries = new int[spaces.size()];
    this.nextIds = spaces.stream().mapToInt(IdSpace::firstId).toArray();
    this.publishedEntries = entries.size();
    spaces.forEach(space -> takenIds.add(new IntOpenHashSet(space.reserved())));
    for (int entry = 0; entry < entries.size(); entry++) {
      markUsed(entry);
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
                      || takenIds.get(space).contains((int) id))) {
                entries.add(space, bytes, 0, bytes.length, id);
                markUsed(entries.size() - 1);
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
    pending.add(keys.tick(), keys, keys.size());
  }

  /**
   * Assigns ids to the keys of all ticks up to the watermark. New entries are published before the
   * replies that use their ids.
   */
  public void assignIds(long watermark, Consumer<Note> publish, Consumer<BlockIds> reply) {
    publishNew(publish);
    while (pending.hasUpTo(watermark)) {
      long tick = pending.firstTick();
      Queue<int[]> foundPerBlock = addNewKeys(tick);
      publishNew(publish);
      Map<String, Integer> sizesNow = sizes();

      pending.forEach(
          tick,
          keys -> {
            Map<Integer, String> names = new HashMap<>();
            int[] found = foundPerBlock.remove();
            int[] ids = idsOf(keys, found);
            for (int key = 0; key < ids.length; key++) {
              int entry = found[key];
              if (entry >= 0
                  && spaces.get(keys.spaces().getInt(key)).audience()
                      == IdSpace.Audience.READERS_AND_ROWS) {
                names.put(ids[key], entries.key(entry));
              }
            }
            reply.accept(
                new BlockIds(tick, keys.blockId(), ids, new DictionarySlice(sizesNow, names)));
          });
      pending.remove(tick);
    }
  }

  /**
   * Returns the ids of a block's keys, and fills in the entries that are missing from {@code
   * found}. The ids are loaded in a separate loop, so that its cache misses overlap.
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
   * Adds the tick's new keys. Returns, for each block in turn, the entry that each of its keys had
   * before, or -1.
   */
  private Queue<int[]> addNewKeys(long tick) {
    Queue<int[]> foundPerBlock = new ArrayDeque<>();
    KeyOccurrences newKeys = new KeyOccurrences(0);
    pending.forEach(
        tick,
        keys -> {
          int[] found = keys.findIn(entries.keys);
          foundPerBlock.add(found);
          for (int key = 0; key < found.length; key++) {
            if (found[key] < 0
                && keys.times().get(key) != KeyOccurrences.LOOKUP_ONLY
                && hasRoom(keys.spaces().getInt(key))) {
              keys.addTo(newKeys, key);
            }
          }
        });
    for (int key : newKeys.inInputOrder()) {
      int space = newKeys.keys.space(key);
      if (hasRoom(space)) {
        skipTakenIds(space);
        entries.add(
            space,
            newKeys.keys.bytes(),
            newKeys.keys.start(key),
            newKeys.keys.start(key + 1),
            nextIds[space]);
        markUsed(entries.size() - 1);
      }
    }
    return foundPerBlock;
  }

  /** Keys that waited in state may be of a space that {@link DictionaryEntries} has dropped. */
  private boolean hasRoom(int space) {
    return space < sizes.length && sizes[space] < spaces.get(space).maxSize();
  }

  /**
   * Records that an entry's id is in use. All ids below the next one are, so only higher ones are
   * kept in a set.
   */
  private void markUsed(int entry) {
    int space = entries.keys.space(entry);
    int id = entries.id(entry);
    lastEntries[space] = entry;
    sizes[space]++;
    skipTakenIds(space);
    if (id == nextIds[space]) {
      nextIds[space]++;
    } else {
      takenIds.get(space).add(id);
    }
  }

  private void skipTakenIds(int space) {
    while (takenIds.get(space).contains(nextIds[space])) {
      nextIds[space]++;
    }
  }

  private void publishNew(Consumer<Note> publish) {
    for (; publishedEntries < entries.size(); publishedEntries++) {
      if (spaces.get(entries.keys.space(publishedEntries)).isPublished()) {
        publish.accept(entries.toNote(publishedEntries));
      }
    }
  }

  public Map<String, Integer> sizes() {
    Map<String, Integer> named = new TreeMap<>();
    for (int space = 0; space < sizes.length; space++) {
      boolean isLength =
          spaces.get(space).audience() == IdSpace.Audience.LIST_LENGTH && sizes[space] > 0;
      named.put(
          spaces.get(space).name(),
          isLength ? Integer.parseInt(entries.key(lastEntries[space])) : sizes[space]);
    }
    return named;
  }

  /**
   * Saves the state. Restored entries are not published again, so preset entries are saved only
   * after they have been published.
   */
  public void save() {
    if (publishedEntries == entries.size()) {
      entries.save();
    }
    pending.save();
  }
}
