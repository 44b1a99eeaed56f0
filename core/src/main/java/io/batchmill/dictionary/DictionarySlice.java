package io.batchmill.dictionary;

import static java.util.Objects.requireNonNull;

import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import io.batchmill.wire.WireWriter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The part of the dictionary that is sent along with a block's rows, as it stood after their tick.
 *
 * @param sizes the number of entries in each id space
 * @param names the keys, by id, that the rows use from the space with {@link
 *     IdSpace.Audience#READERS_AND_ROWS}
 */
public record DictionarySlice(Map<String, Integer> sizes, Map<Integer, String> names)
    implements WireWritable {
  public static final DictionarySlice NONE = new DictionarySlice(Map.of(), Map.of());

  public static DictionarySlice union(List<DictionarySlice> ofOneTick) {
    Map<Integer, String> names = new HashMap<>();
    ofOneTick.forEach(slice -> names.putAll(slice.names));
    return new DictionarySlice(ofOneTick.get(0).sizes, names);
  }

  /** Drops all names but that of this id. */
  public DictionarySlice only(int id) {
    return new DictionarySlice(sizes, names.containsKey(id) ? Map.of(id, name(id)) : Map.of());
  }

  public int size(String space) {
    return sizes.getOrDefault(space, 0);
  }

  public String name(int id) {
    return requireNonNull(names.get(id));
  }

  @Override
  public void write(WireWriter out) {
    out.putAll(sizes.entrySet(), size -> out.putText(size.getKey()).putInt(size.getValue()));
    out.putAll(names.entrySet(), name -> out.putInt(name.getKey()).putText(name.getValue()));
  }

  public static DictionarySlice read(WireReader in) {
    return new DictionarySlice(
        in.getMap(WireReader::getText, WireReader::getInt),
        in.getMap(WireReader::getInt, WireReader::getText));
  }
}
