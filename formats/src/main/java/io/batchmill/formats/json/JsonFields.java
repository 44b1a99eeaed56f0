package io.batchmill.formats.json;

import static java.util.Objects.requireNonNull;

import io.batchmill.formats.parser.DescriptionBuilder;
import io.batchmill.formats.parser.FieldMap;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import io.batchmill.input.TimestampUnit;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** The feed's fields in the current JSON document. */
public final class JsonFields implements Fields {
  private record Slots(FieldMap.Source source, int[] slots) {}

  /**
   * Converts a single value to text, for formats that encode values inside JSON. The typed
   * accessors bypass it, so such a format reads only {@link #text}, {@link #list} and {@link
   * #json}.
   */
  public interface Decoder {
    @Nullable String text(JsonValues values, int slot, String field, String place) throws Rejection;
  }

  private final FieldMap fields;
  private final Decoder decoder;
  private final JsonValues values;
  private final Map<String, Slots> byField = new HashMap<>();

  JsonFields(FieldMap fields) {
    this(fields, (values, slot, field, place) -> values.text(slot, field));
  }

  public JsonFields(FieldMap fields, Decoder decoder) {
    this.decoder = decoder;
    this.fields = fields;
    this.values = new JsonValues(fields.places());
    fields
        .sources()
        .forEach(
            (field, source) ->
                // Readers look fields up by string literals, which match interned keys fastest.
                byField.put(
                    field.intern(),
                    new Slots(source, source.places().stream().mapToInt(values::slot).toArray())));
  }

  /** Returns the values behind these fields. Reading a document into them makes it current. */
  public JsonValues values() {
    return values;
  }

  @Override
  public @Nullable String text(String field) throws Rejection {
    Slots at = byField.get(field);
    return at == null ? null : decoder.text(values, at.slots[0], field, at.source.place());
  }

  /** Returns the field without decoding it, or null if it is absent or empty. */
  public @Nullable String undecoded(String field) throws Rejection {
    Slots at = byField.get(field);
    if (at == null) {
      return null;
    }
    return values.isNested(at.slots[0])
        ? values.json(at.slots[0])
        : values.text(at.slots[0], field);
  }

  @Override
  public @Nullable List<String> list(String field) throws Rejection {
    Slots at = byField.get(field);
    if (at == null || !at.source.concatenated()) {
      return at == null ? null : values.list(at.slots[0], field);
    }
    List<String> elements = new ArrayList<>(at.slots.length);
    for (int i = 0; i < at.slots.length; i++) {
      int slot = at.slots[i];
      if (values.isArray(slot)) {
        elements.addAll(requireNonNull(values.list(slot, field)));
      } else {
        String element = decoder.text(values, slot, field, at.source.places().get(i));
        if (element == null) {
          throw FieldMap.missing(field, at.source.places().get(i));
        }
        elements.add(element);
      }
    }
    return elements;
  }

  @Override
  public OptionalLong optionalInteger(String field) throws Rejection {
    OptionalLong value = parsedInteger(field);
    return value.isPresent() ? value : Fields.super.optionalInteger(field);
  }

  @Override
  public long integer(String field) throws Rejection {
    OptionalLong value = parsedInteger(field);
    return value.isPresent() ? value.getAsLong() : Fields.super.integer(field);
  }

  @Override
  public OptionalLong time(TimestampUnit unit) throws Rejection {
    OptionalLong value = parsedInteger("time");
    return value.isPresent()
        ? OptionalLong.of(unit.toMillis(value.getAsLong()))
        : Fields.super.time(unit);
  }

  private OptionalLong parsedInteger(String field) {
    Slots at = byField.get(field);
    return at == null ? OptionalLong.empty() : values.integer(at.slots[0]);
  }

  @Override
  public long @Nullable [] integers(String field) throws Rejection {
    ByteBuffer array = array(field);
    long[] parsed = array == null ? null : JsonNumbers.integers(array);
    return parsed != null ? parsed : Fields.super.integers(field);
  }

  @Override
  public float @Nullable [] reals(String field) throws Rejection {
    ByteBuffer array = array(field);
    float[] parsed = array == null ? null : JsonNumbers.reals(array);
    return parsed != null ? parsed : Fields.super.reals(field);
  }

  /** Returns the field's bytes if it is one JSON array, and otherwise null. */
  private @Nullable ByteBuffer array(String field) {
    Slots at = byField.get(field);
    return at != null && at.slots.length == 1 && values.isArray(at.slots[0])
        ? values.bytes(at.slots[0])
        : null;
  }

  @Override
  public @Nullable String json(String field) throws Rejection {
    Slots at = byField.get(field);
    return at == null ? null : values.json(at.slots[0]);
  }

  @Override
  public String describe() {
    return describe("json");
  }

  /** Describes the record under another format's name. */
  public String describe(String format) {
    DescriptionBuilder description = new DescriptionBuilder(format);
    fields
        .sources()
        .forEach(
            (field, source) -> {
              if (source.mapped() || values.has(values.slot(source.place()))) {
                description.field(
                    field, source.places().stream().map(DescriptionBuilder::place).toList());
              }
            });
    return description.build(values.unused());
  }

  @Override
  public Rejection missing(String field) {
    return fields.missing(field);
  }
}
