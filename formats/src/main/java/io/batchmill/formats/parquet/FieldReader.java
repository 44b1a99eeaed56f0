package io.batchmill.formats.parquet;

import static java.util.Objects.requireNonNull;

import io.batchmill.formats.parser.ListLimit;
import io.batchmill.formats.typed.TypedValues;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Assembles the values of one field from the columns at or below it. All those columns agree on the
 * levels down to this field, so the first one tells whether it is null and when a list ends.
 */
final class FieldReader {
  private final SchemaField field;
  private final boolean repeated;
  private final FieldReader[] children;
  private final ColumnCursor[] columns;
  private final ColumnCursor first;

  FieldReader(SchemaField field, Function<SchemaField, ColumnCursor> openLeaf) {
    this.field = field;
    repeated = field.isRepeated();
    children =
        field.children.stream()
            .map(child -> new FieldReader(child, openLeaf))
            .toArray(FieldReader[]::new);
    columns =
        field.shape == SchemaField.Shape.LEAF
            ? new ColumnCursor[] {openLeaf.apply(field)}
            : Arrays.stream(children)
                .flatMap(child -> Arrays.stream(child.columns))
                .toArray(ColumnCursor[]::new);
    first = columns[0];
  }

  @Nullable Object read() {
    int level = first.definitionLevel();
    if (level < field.definitionLevel) {
      for (ColumnCursor column : columns) {
        column.advance();
      }
      return repeated && level == field.definitionLevel - 1 ? List.of() : null;
    } else if (!repeated) {
      return readPresent();
    }
    List<@Nullable Object> list = new ArrayList<>();
    do {
      TypedValues.add(list, readPresent());
    } while (first.repetitionLevel() == field.repetitionLevel);
    return list;
  }

  private @Nullable Object readPresent() {
    return switch (field.shape) {
      case LEAF -> first.takeValue();
      case WRAPPER -> children[0].read();
      case STRUCT -> readStruct();
      case MAP -> readMap();
    };
  }

  private Map<String, @Nullable Object> readStruct() {
    Map<String, @Nullable Object> struct = new LinkedHashMap<>();
    for (FieldReader child : children) {
      struct.put(child.field.element.getName(), child.read());
    }
    return struct;
  }

  private Object readMap() {
    List<?> entries = (List<?>) requireNonNull(children[0].read());
    if (entries.size() > ListLimit.MAX_VALUES) {
      return entries; // It stays a list, which is rejected for its size.
    }
    Map<String, @Nullable Object> map = new LinkedHashMap<>();
    for (Object entry : entries) {
      Iterator<?> parts = ((Map<?, ?>) entry).values().iterator();
      map.put(TypedValues.spell(parts.next()), parts.hasNext() ? parts.next() : null);
    }
    return map;
  }

  void requireEnd() {
    Arrays.stream(columns).forEach(ColumnCursor::requireEnd);
  }
}
