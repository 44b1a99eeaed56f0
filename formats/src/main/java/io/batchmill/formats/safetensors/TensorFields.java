package io.batchmill.formats.safetensors;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonToken;
import io.batchmill.batch.Safetensors;
import io.batchmill.batch.Tensor;
import io.batchmill.formats.json.JsonText;
import io.batchmill.formats.parser.DescriptionBuilder;
import io.batchmill.formats.parser.FieldMap;
import io.batchmill.formats.parser.ListLimit;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import io.batchmill.input.TimestampUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The feed's fields in the rows of a safetensors document. The first {@link #nextRow} moves to the
 * first of them.
 */
final class TensorFields implements Fields {
  /** Tensors hold no text, so the metadata may give these fields for all rows. */
  private static final List<String> CONSTANTS = List.of("relation", "op", "split");

  /** A row's elements start at row times stride; a scalar has stride 0 and serves every row. */
  private record Column(Tensor tensor, int width, int stride) {}

  private final FieldMap fields;
  private final Set<String> tensors;
  private final Map<String, Column[]> columns = new HashMap<>();
  private final Map<String, String> constants = new HashMap<>();
  private int rows = -1;
  private int row = -1;

  TensorFields(Safetensors document, FieldMap fields) throws Rejection {
    this.fields = fields;
    this.tensors = document.tensors().keySet();
    for (Map.Entry<String, FieldMap.Source> entry : fields.sources().entrySet()) {
      // Readers look fields up by string literals, which match interned keys fastest.
      String field = entry.getKey().intern();
      FieldMap.Source source = entry.getValue();
      List<Column> found = new ArrayList<>();
      for (String name : source.places()) {
        Tensor tensor = document.tensors().get(name);
        if (tensor != null) {
          found.add(column(name, tensor));
        } else if (source.concatenated()) {
          throw FieldMap.missing(field, name);
        }
      }
      if (!found.isEmpty()) {
        columns.put(field, found.toArray(Column[]::new));
      } else if (CONSTANTS.contains(field) && document.metadata().containsKey(source.place())) {
        constants.put(field, document.metadata(source.place()));
      }
    }
    if (rows < 0) {
      throw new Rejection(
          "no tensor holds rows of %s; it has %s, so name yours in input.fields"
              .formatted(fields.places(), Rejection.quote(document.tensors().keySet().toString())));
    }
    // A missing tensor rejects the record once, and not each of its rows.
    if (fields.positional().size() > 1) {
      for (String field : fields.positional()) {
        if (!columns.containsKey(field)) {
          throw fields.missing(field);
        }
      }
    }
  }

  private Column column(String name, Tensor tensor) throws Rejection {
    int[] shape = tensor.shape();
    if (shape.length == 0) {
      return new Column(tensor, 1, 0);
    }
    int width = shape.length == 1 ? 1 : shape[1];
    if (shape.length > 2 || width == 0) {
      throw new Rejection(
          "tensor '%s' has shape %s, not [rows] or [rows, width]"
              .formatted(name, Arrays.toString(shape)));
    } else if (rows >= 0 && rows != shape[0]) {
      throw new Rejection(
          "tensor '%s' has %d rows, but another has %d".formatted(name, shape[0], rows));
    }
    ListLimit.check("a row of tensor '" + name + "'", width);
    rows = shape[0];
    return new Column(tensor, width, width);
  }

  @Override
  public boolean nextRow() {
    return ++row < rows;
  }

  @Override
  public @Nullable String text(String field) throws Rejection {
    Column column = single(field);
    return column == null ? constants.get(field) : column.tensor.text(row * column.stride);
  }

  @Override
  public OptionalLong optionalInteger(String field) throws Rejection {
    return columns.containsKey(field)
        ? OptionalLong.of(integer(field))
        : Fields.super.optionalInteger(field);
  }

  @Override
  public long integer(String field) throws Rejection {
    Column column = single(field);
    return column == null
        ? Fields.super.integer(field)
        : TensorNumbers.integer(field, column.tensor, row * column.stride);
  }

  @Override
  public float real(String field, float fallback) throws Rejection {
    Column column = single(field);
    return column == null
        ? Fields.super.real(field, fallback)
        : TensorNumbers.real(field, column.tensor, row * column.stride);
  }

  @Override
  public OptionalLong time(TimestampUnit unit) throws Rejection {
    Column column = single("time");
    return column != null && TensorNumbers.isLong(column.tensor, row * column.stride)
        ? OptionalLong.of(unit.toMillis(column.tensor.integer(row * column.stride)))
        : Fields.super.time(unit);
  }

  @Override
  public long @Nullable [] integers(String field) throws Rejection {
    Column[] found = columns.get(field);
    if (found == null) {
      return null;
    }
    long[] values = new long[width(found)];
    int size = 0;
    for (Column column : found) {
      for (int i = 0; i < column.width; i++) {
        values[size++] = TensorNumbers.integer(field, column.tensor, row * column.stride + i);
      }
    }
    return values;
  }

  @Override
  public float @Nullable [] reals(String field) throws Rejection {
    Column[] found = columns.get(field);
    if (found == null) {
      return null;
    }
    float[] values = new float[width(found)];
    int size = 0;
    for (Column column : found) {
      for (int i = 0; i < column.width; i++) {
        values[size++] = TensorNumbers.real(field, column.tensor, row * column.stride + i);
      }
    }
    return values;
  }

  private static int width(Column[] columns) {
    int width = 0;
    for (Column column : columns) {
      width = Math.addExact(width, column.width);
    }
    return width;
  }

  private @Nullable Column single(String field) throws Rejection {
    Column[] found = columns.get(field);
    if (found != null && found[0].width != 1) {
      throw new Rejection("'" + field + "' must have one value per row, not " + found[0].width);
    }
    return found == null ? null : found[0];
  }

  @Override
  public @Nullable List<String> list(String field) {
    Column[] found = columns.get(field);
    if (found == null) {
      return null;
    }
    List<String> elements = new ArrayList<>(found[0].width);
    for (Column column : found) {
      for (int i = 0; i < column.width; i++) {
        elements.add(column.tensor.text(row * column.stride + i));
      }
    }
    return elements;
  }

  @Override
  public @Nullable String json(String field) {
    Column[] found = columns.get(field);
    if (found == null) {
      return null;
    }
    String numbers =
        requireNonNull(list(field)).stream()
            .map(number -> JsonText.literal(JsonToken.VALUE_NUMBER_FLOAT, number))
            .collect(Collectors.joining(","));
    return found[0].tensor.shape().length == 2 ? "[" + numbers + "]" : numbers;
  }

  @Override
  public String describe() {
    DescriptionBuilder description = new DescriptionBuilder("safetensors");
    fields
        .sources()
        .forEach(
            (field, source) -> {
              if (columns.containsKey(field)) {
                description.field(
                    field, source.places().stream().map(DescriptionBuilder::name).toList());
              } else if (constants.containsKey(field)) {
                description.field(field, List.of("the metadata"));
              }
            });
    List<String> used = fields.places();
    return description.build(
        tensors.stream()
            .filter(name -> !used.contains(name))
            .sorted()
            .map(DescriptionBuilder::name)
            .toList());
  }

  @Override
  public Rejection missing(String field) {
    return fields.missing(field);
  }
}
