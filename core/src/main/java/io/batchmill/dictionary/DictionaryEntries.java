package io.batchmill.dictionary;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.batchmill.batch.Note;
import io.batchmill.columnar.Column;
import io.batchmill.state.StateStore;
import io.batchmill.wire.StoredFormat;
import io.batchmill.wire.WireReader;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * Holds and stores the entries of a dictionary. They never change, so a checkpoint writes only the
 * new ones.
 */
final class DictionaryEntries {
  private static final StoredFormat FORMAT = new StoredFormat("dictionary entries", 1);
  private static final int PAGE_ENTRIES = 1 << 16;

  /** The first release numbered as-is node ids in such spaces, which nothing needs now. */
  private static final String DROPPED_SPACE_PREFIX = "ordinal:";

  final KeyTable keys = new KeyTable();
  private final IntArrayList ids = new IntArrayList();
  private final List<String> spaceNames;
  private final StateStore store;
  private int pageCount;
  private int savedEntries;
  private boolean droppedEntries;

  DictionaryEntries(List<String> spaceNames, StateStore store) {
    this.spaceNames = spaceNames;
    this.store = store;
    for (Optional<WireReader> page = store.find(FORMAT, nextPageName());
        page.isPresent();
        page = store.find(FORMAT, nextPageName())) {
      load(page.get());
      pageCount++;
    }
    if (droppedEntries) {
      while (pageCount > 0) {
        pageCount--;
        store.remove(nextPageName());
      }
      save();
    }
    savedEntries = size();
  }

  int size() {
    return ids.size();
  }

  int id(int entry) {
    return ids.getInt(entry);
  }

  void add(int space, byte[] bytes, int from, int to, int id) {
    keys.add(space, bytes, from, to);
    ids.add(id);
  }

  String key(int entry) {
    return new String(
        keys.bytes(), keys.start(entry), keys.start(entry + 1) - keys.start(entry), UTF_8);
  }

  Note toNote(int entry) {
    String space = spaceNames.get(keys.space(entry));
    ObjectNode json =
        JsonNodeFactory.instance
            .objectNode()
            .put("space", space)
            .put("key", key(entry))
            .put("id", id(entry));
    return new Note(Note.Kind.DICTIONARY, space + ":" + id(entry), json.toString());
  }

  void save() {
    while (savedEntries < size()) {
      int first = savedEntries;
      int count = Math.min(PAGE_ENTRIES, size() - first);
      store.write(
          FORMAT,
          nextPageName(),
          out ->
              out.putAll(spaceNames, out::putText)
                  .putBytes(
                      Arrays.copyOfRange(
                          keys.bytes(), keys.start(first), keys.start(first + count)))
                  .put(Column.of(count + 1, i -> keys.start(first + i) - keys.start(first)))
                  .put(Column.of(count, i -> keys.space(first + i)))
                  .put(Column.of(count, i -> id(first + i))));
      pageCount++;
      savedEntries += count;
    }
  }

  private void load(WireReader in) {
    List<String> storedNames = in.getAll(WireReader::getText);
    byte[] bytes = in.getBytes();
    int[] starts = Column.read(in).toInts();
    int[] spaces = Column.read(in).toInts();
    int[] storedIds = Column.read(in).toInts();
    for (int i = 0; i < spaces.length; i++) {
      int space = spaceNames.indexOf(storedNames.get(spaces[i]));
      if (storedNames.get(spaces[i]).startsWith(DROPPED_SPACE_PREFIX)) {
        droppedEntries = true;
        continue;
      } else if (space < 0) {
        throw new IllegalStateException(
            "the state has the dictionary space '"
                + storedNames.get(spaces[i])
                + "', which the feed's settings no longer make");
      }
      add(space, bytes, starts[i], starts[i + 1], storedIds[i]);
    }
  }

  private String nextPageName() {
    return "entries/" + pageCount;
  }
}
