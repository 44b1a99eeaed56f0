package io.batchmill.formats.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.batchmill.formats.parser.DescriptionBuilder;
import io.batchmill.formats.parser.FieldMap;
import io.batchmill.input.Rejection;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Picks the values at some dotted paths out of a JSON document, in one pass and without a tree.
 * Each path has a numbered slot for its value. Objects and arrays are kept as ranges of the
 * document and parsed only if they are asked for.
 */
public final class JsonValues {
  /** A node in the tree of wanted paths. It has a slot if a path ends there. */
  private static final class Key {
    final String name;
    final Map<String, Key> children = new HashMap<>();
    int slot = -1;
    long lastSeenDocument;
    boolean seenExactly;

    Key(String name) {
      this.name = name;
    }

    Key child(String name) {
      Key key = children.computeIfAbsent(name, Key::new);
      children.putIfAbsent(name.toLowerCase(Locale.ROOT), key);
      return key;
    }
  }

  private final List<String> paths;
  private final Key root = new Key("");
  private final boolean byColumn;
  private final @Nullable JsonToken[] kinds;

  /** A scalar's text. It is null while the value is only in {@link #integers}. */
  private final @Nullable String[] texts;

  private final long[] integers;

  /** Whether a slot has been read as an integer. If so, later documentCount make no text for it. */
  private final boolean[] integerWanted;

  private final int[] starts;
  private final int[] ends;
  private byte[] document = {};
  private int offset;
  private int length;
  private long documentCount;

  public JsonValues(List<String> paths) {
    this.paths = paths;
    byColumn = paths.stream().anyMatch(path -> FieldMap.column(path) >= 0);
    kinds = new JsonToken[paths.size()];
    texts = new String[paths.size()];
    integers = new long[paths.size()];
    integerWanted = new boolean[paths.size()];
    starts = new int[paths.size()];
    ends = new int[paths.size()];
    for (String path : paths) {
      Key parent = root;
      String rest = path;
      int slot = slot(path);
      // A dot may also be part of a key, as in flattened records.
      for (int dot = rest.indexOf('.'); dot >= 0; dot = rest.indexOf('.')) {
        parent.child(rest).slot = slot;
        parent = parent.child(rest.substring(0, dot));
        rest = rest.substring(dot + 1);
      }
      parent.child(rest).slot = slot;
    }
  }

  /** Paths that differ only in letter case share a slot. */
  int slot(String path) {
    return IntStream.range(0, paths.size())
        .filter(i -> paths.get(i).equalsIgnoreCase(path))
        .findFirst()
        .orElseThrow();
  }

  /** Reads the document in this range of valid UTF-8. Returns false if it is blank or null. */
  public boolean read(byte[] bytes, int start, int end) throws Rejection {
    document = bytes;
    offset = start;
    length = end - start;
    documentCount++;
    Arrays.fill(kinds, null);
    try (JsonParser parser = JsonText.FACTORY.createParser(bytes, start, end - start)) {
      JsonToken first = parser.nextToken();
      if (first == JsonToken.START_OBJECT) {
        readObject(parser, root);
      } else if (first == JsonToken.START_ARRAY && byColumn) {
        for (int column = 1; parser.nextToken() != JsonToken.END_ARRAY; column++) {
          readValue(parser, root.children.get(Integer.toString(column)));
        }
      } else if (first == JsonToken.START_ARRAY) {
        throw new Rejection("a JSON array, where one object per record or line is expected");
      } else if (first != null && first != JsonToken.VALUE_NULL) {
        throw new Rejection("not a JSON object; if the input is not JSON, set input.format");
      }
      if (parser.nextToken() != null) {
        throw new Rejection("several JSON values; each record or line must hold one");
      }
      return first != null && first != JsonToken.VALUE_NULL;
    } catch (IOException e) {
      throw JsonText.invalid("the record", e);
    }
  }

  /** Reads the object in a slot of another document. */
  public void read(JsonValues outer, int slot) throws Rejection {
    read(outer.document, outer.starts[slot], outer.ends[slot]);
  }

  private void readObject(JsonParser parser, Key object) throws IOException, Rejection {
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      parser.nextToken();
      Key key = object.children.get(name);
      if (key == null) {
        key = object.children.get(name.toLowerCase(Locale.ROOT));
      }
      readValue(parser, key != null && accepts(key, name) ? key : null);
    }
  }

  /** Returns whether to use this key's value. The exact spelling wins over another letter case. */
  private boolean accepts(Key key, String name) throws Rejection {
    boolean exact = key.name.equals(name);
    if (key.lastSeenDocument == documentCount) {
      if (exact == key.seenExactly) {
        throw new Rejection("the key " + Rejection.quote(name) + " appears twice");
      } else if (!exact) {
        return false;
      }
    }
    key.lastSeenDocument = documentCount;
    key.seenExactly = exact;
    return true;
  }

  private void readValue(JsonParser parser, @Nullable Key key) throws IOException, Rejection {
    JsonToken kind = parser.currentToken();
    if (key == null) {
      parser.skipChildren();
    } else if (kind.isStructStart()) {
      int start = offset + (int) parser.currentTokenLocation().getByteOffset();
      if (kind == JsonToken.START_OBJECT && !key.children.isEmpty()) {
        readObject(parser, key);
      } else {
        parser.skipChildren();
      }
      if (key.slot >= 0) {
        kinds[key.slot] = kind;
        starts[key.slot] = start;
        ends[key.slot] = offset + (int) parser.currentLocation().getByteOffset();
      }
    } else if (key.slot >= 0) {
      kinds[key.slot] = kind;
      if (integerWanted[key.slot] && JsonNumbers.isLong(parser)) {
        integers[key.slot] = parser.getLongValue();
        texts[key.slot] = null;
      } else {
        texts[key.slot] = JsonText.scalar(parser);
      }
    }
  }

  /** Returns the keys or columns at the top of the document that lead to no wanted value. */
  List<String> unused() {
    List<String> unused = new ArrayList<>();
    try (JsonParser parser = JsonText.FACTORY.createParser(document, offset, length)) {
      boolean array = parser.nextToken() == JsonToken.START_ARRAY;
      for (int index = 0; !parser.nextToken().isStructEnd(); index++) {
        String name = array ? Integer.toString(index + 1) : parser.currentName();
        if (!root.children.containsKey(name.toLowerCase(Locale.ROOT))) {
          unused.add(array ? DescriptionBuilder.column(index) : DescriptionBuilder.name(name));
        }
        if (!array) {
          parser.nextToken();
        }
        parser.skipChildren();
      }
    } catch (IOException e) {
      throw new UncheckedIOException("a document that was read has become invalid", e);
    }
    return unused;
  }

  /** Returns the bytes of the object or array in a slot. */
  public ByteBuffer bytes(int slot) {
    return ByteBuffer.wrap(document, starts[slot], ends[slot] - starts[slot]);
  }

  public boolean isString(int slot) {
    return kinds[slot] == JsonToken.VALUE_STRING;
  }

  boolean isArray(int slot) {
    return kinds[slot] == JsonToken.START_ARRAY;
  }

  public boolean has(int slot) {
    return kinds[slot] != null && !isNull(slot);
  }

  public boolean isNull(int slot) {
    return kinds[slot] == JsonToken.VALUE_NULL;
  }

  /** Whether the slot holds an object or an array. */
  public boolean isNested(int slot) {
    JsonToken kind = kinds[slot];
    return kind != null && kind.isStructStart();
  }

  public @Nullable String text(int slot, String field) throws Rejection {
    if (isNested(slot)) {
      throw new Rejection(
          "'"
              + field
              + "' must be a single value, not a list or an object; give a dotted path in"
              + " input.fields. If the record holds whole columns, save one object per row: in"
              + " pandas, with orient='records', lines=True");
    }
    String text = has(slot) ? scalar(slot) : "";
    return text.isEmpty() ? null : text;
  }

  private String scalar(int slot) {
    String text = texts[slot];
    return text == null ? Long.toString(integers[slot]) : text;
  }

  /** Returns the slot's value if it was parsed as an integer. Otherwise, read it as text. */
  OptionalLong integer(int slot) {
    integerWanted[slot] = true;
    return kinds[slot] == JsonToken.VALUE_NUMBER_INT && texts[slot] == null
        ? OptionalLong.of(integers[slot])
        : OptionalLong.empty();
  }

  @Nullable List<String> list(int slot, String field) throws Rejection {
    if (isArray(slot)) {
      return JsonText.elements(field, document, starts[slot], ends[slot]);
    } else if (!has(slot)) {
      return null;
    } else if (isString(slot) && scalar(slot).startsWith("[")) {
      return JsonText.elements(field, scalar(slot));
    }
    throw new Rejection("'" + field + "' must be a list, such as [1, 2]");
  }

  @Nullable String json(int slot) throws Rejection {
    JsonToken kind = kinds[slot];
    if (kind == null || isNull(slot)) {
      return null;
    }
    return kind.isStructStart()
        ? JsonText.compact(document, starts[slot], ends[slot])
        : JsonText.literal(kind, scalar(slot));
  }
}
