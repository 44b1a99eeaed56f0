package io.batchmill.formats.json;

import static java.util.Objects.requireNonNull;

import io.batchmill.formats.parser.DescriptionBuilder;
import io.batchmill.formats.parser.FieldMap;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Our fields in one JSON document. */
public final class JsonFields implements Fields {
  private record Slots(FieldMap.Source source, int[] slots) {}

  /** Makes text of the single value that a field has at a place. */
  public interface Decoder {
    @Nullable String text(JsonValues values, int slot, String field, String place) throws Rejection;
  }

  private final FieldMap fields;
  private final Decoder decoder;
  private final JsonValues values;
  private final Map<String, Slots> byField = new HashMap<>();

  public JsonFields(FieldMap fields) {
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
                // Readers ask with literals, which an interned key equals at once.
                byField.put(
                    field.intern(),
                    new Slots(source, source.places().stream().mapToInt(values::slot).toArray())));
  }

  /** Reading a document into these makes it the current one. */
  public JsonValues values() {
    return values;
  }

  @Override
  public @Nullable String text(String field) throws Rejection {
    Slots at = byField.get(field);
    return at == null ? null : decoder.text(values, at.slots[0], field, at.source.place());
  }

  /** The field as the document has it, without the decoder; null if it is absent or empty. */
  public @Nullable String spelling(String field) throws Rejection {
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
    if (at == null || !at.source.gathered()) {
      return at == null ? null : values.list(at.slots[0], field);
    }
    List<String> gathered = new ArrayList<>(at.slots.length);
    for (int i = 0; i < at.slots.length; i++) {
      int slot = at.slots[i];
      if (values.isArray(slot)) {
        gathered.addAll(requireNonNull(values.list(slot, field)));
      } else {
        String element = decoder.text(values, slot, field, at.source.places().get(i));
        if (element == null) {
          throw FieldMap.missing(field, at.source.places().get(i));
        }
        gathered.add(element);
      }
    }
    return gathered;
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

  /** Takes the format's name. */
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
    return description.withUnused(values.unused());
  }

  @Override
  public Rejection missing(String field) {
    return fields.missing(field);
  }
}
