package io.batchmill.formats.typed;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.batchmill.formats.json.JsonText;
import io.batchmill.formats.parser.FieldMap;
import io.batchmill.formats.parser.ListLimit;
import io.batchmill.formats.typed.ColumnBinding.Place;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import io.batchmill.input.TimestampUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** The feed's fields in the current row of a schema, whose decoder sets the columns' values. */
public final class TypedFields implements Fields {
  private final String format;
  private final ColumnBinding binding;
  private final Map<String, Place[]> places;
  private final @Nullable Object[] values;

  public TypedFields(String format, ColumnBinding binding) {
    this.format = format;
    this.binding = binding;
    places = binding.places;
    values = new Object[binding.columns.size()];
    int column = values.length - binding.folderValues.size();
    for (String value : binding.folderValues.values()) {
      values[column++] = value.getBytes(UTF_8);
    }
  }

  public void set(int column, @Nullable Object value) {
    values[column] = value;
  }

  /** Returns the columns in use as a JSON object, for the rejected output. */
  public String raw() {
    Map<String, @Nullable Object> row = new LinkedHashMap<>();
    binding.usedColumns().stream().forEach(i -> row.put(binding.columns.get(i).name(), values[i]));
    return new String(TypedValues.json(row), UTF_8);
  }

  private @Nullable Object value(String field) {
    Place[] found = places.get(field);
    return found == null ? null : value(found[0]);
  }

  private @Nullable Object value(Place place) {
    Object value = place.column() < 0 ? null : values[place.column()];
    return place.rest() == null ? value : TypedValues.at(value, place.rest());
  }

  @Override
  public @Nullable String text(String field) throws Rejection {
    Object value = value(field);
    return value == null || isEmpty(value) ? null : TypedValues.text(field, value);
  }

  private static boolean isEmpty(Object value) {
    return value instanceof byte[] text && text.length == 0;
  }

  @Override
  public byte[] key(String field) throws Rejection {
    if (value(field) instanceof byte[] text && text.length > 0) {
      TypedValues.checkText(field, text);
      return text;
    }
    return Fields.super.key(field);
  }

  @Override
  public long integer(String field) throws Rejection {
    return value(field) instanceof Long number ? number : Fields.super.integer(field);
  }

  @Override
  public OptionalLong optionalInteger(String field) throws Rejection {
    Object value = value(field);
    if (value == null) {
      return OptionalLong.empty();
    }
    return value instanceof Long number
        ? OptionalLong.of(number)
        : Fields.super.optionalInteger(field);
  }

  @Override
  public float real(String field, float fallback) throws Rejection {
    float real = finite(value(field));
    return Float.isFinite(real) ? real : Fields.super.real(field, fallback);
  }

  /** Returns a number as a float. If that is not finite, the value's text has to decide. */
  private static float finite(@Nullable Object value) {
    // Adding zero turns -0 into 0, which is what its text says.
    if (value instanceof Float number) {
      return number + 0f;
    } else if (value instanceof Double number) {
      return Floats.narrow(number) + 0f;
    }
    return value instanceof Long number ? (float) number.longValue() : Float.NaN;
  }

  @Override
  public OptionalLong time(TimestampUnit unit) throws Rejection {
    Object value = value("time");
    if (value instanceof Long number) {
      return OptionalLong.of(unit.toMillis(number));
    }
    OptionalLong millis = TypedValues.epochMillis(value);
    return millis.isPresent() || value == null ? millis : Fields.super.time(unit);
  }

  @Override
  public @Nullable List<String> list(String field) throws Rejection {
    List<?> elements = elements(field);
    if (elements == null) {
      return null;
    }
    List<String> texts = new ArrayList<>(elements.size());
    for (Object element : elements) {
      if (element == null || element instanceof List || element instanceof Map) {
        throw new Rejection(
            "element %d of '%s' is %s"
                .formatted(texts.size() + 1, field, element == null ? "null" : "nested"));
      }
      texts.add(TypedValues.text(field, element));
    }
    return texts;
  }

  @Override
  public long @Nullable [] integers(String field) throws Rejection {
    List<?> elements = elements(field);
    if (elements == null) {
      return null;
    }
    long[] integers = new long[elements.size()];
    for (int i = 0; i < integers.length; i++) {
      if (!(elements.get(i) instanceof Long number)) {
        return Fields.super.integers(field);
      }
      integers[i] = number;
    }
    return integers;
  }

  @Override
  public float @Nullable [] reals(String field) throws Rejection {
    List<?> elements = elements(field);
    if (elements == null) {
      return null;
    }
    float[] reals = new float[elements.size()];
    for (int i = 0; i < reals.length; i++) {
      Object element = elements.get(i);
      reals[i] = element instanceof Boolean flag ? (flag ? 1 : 0) : finite(element);
      if (!Float.isFinite(reals[i])) {
        return Fields.super.reals(field);
      }
    }
    return reals;
  }

  private @Nullable List<?> elements(String field) throws Rejection {
    Place[] found = places.get(field);
    FieldMap.Source source = binding.fields.sources().get(field);
    if (found == null || source == null) {
      return null;
    }
    Object value = source.concatenated() ? concatenate(field, found) : value(found[0]);
    if (value instanceof List<?> list) {
      if (list.size() > ListLimit.MAX_VALUES) {
        ListLimit.check("'" + field + "'", list.size());
      }
      return list;
    } else if (value instanceof byte[] text && text.length > 0 && text[0] == '[') {
      return JsonText.elements(field, TypedValues.text(field, text));
    } else if (value != null) {
      throw new Rejection(
          "'%s' must be a list; to make one of single columns, name them in a list in input.fields"
              .formatted(field));
    }
    return null;
  }

  private List<?> concatenate(String field, Place[] parts) throws Rejection {
    List<Object> elements = new ArrayList<>(parts.length);
    for (Place part : parts) {
      Object value = value(part);
      if (value == null || isEmpty(value)) {
        throw FieldMap.missing(field, part.name());
      } else if (value instanceof List<?> list) {
        elements.addAll(list);
      } else {
        elements.add(value);
      }
    }
    return elements;
  }

  @Override
  public @Nullable String json(String field) throws Rejection {
    Object value = value(field);
    if (value == null) {
      return null;
    }
    // A list that was cut at its limit must not pass for the whole.
    TypedValues.checkListSizes("'" + field + "'", value);
    byte[] json = TypedValues.json(value);
    TypedValues.checkText(field, json);
    return new String(json, UTF_8);
  }

  @Override
  public Rejection missing(String field) {
    Place[] found = places.get(field);
    return found == null ? binding.fields.missing(field) : FieldMap.missing(field, found[0].name());
  }

  @Override
  public String describe() {
    return binding.describe(format);
  }
}
