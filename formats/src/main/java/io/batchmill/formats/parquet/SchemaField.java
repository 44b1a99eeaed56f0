package io.batchmill.formats.parquet;

import io.batchmill.formats.typed.TypedValues;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.SchemaElement;
import org.jspecify.annotations.Nullable;

/** A node of a Parquet schema, with the levels by which its values are found in the columns. */
final class SchemaField {
  enum Shape {
    /** A column of single values. */
    LEAF,
    STRUCT,
    /** A group that stands for its only child, as the outer two levels of a list do. */
    WRAPPER,
    /** A group whose only child repeats a key and a value. */
    MAP
  }

  final SchemaElement element;
  final String path;
  final int repetitionLevel;
  final int definitionLevel;
  final List<SchemaField> children = new ArrayList<>();

  /** The index of the first column chunk at or below this node, and of the one after the last. */
  final int firstChunk;

  final int endChunk;
  final Shape shape;

  /** The footer lists the tree depth first. */
  static SchemaField root(List<SchemaElement> elements) {
    return new SchemaField(elements.iterator(), null, 0, 0);
  }

  private SchemaField(
      Iterator<SchemaElement> elements, @Nullable SchemaField parent, int firstChunk, int depth) {
    if (depth > TypedValues.MAX_DEPTH) {
      throw new IllegalArgumentException("the schema is nested too deeply");
    }
    element = elements.next();
    path = parent == null ? "" : (depth == 1 ? "" : parent.path + ".") + element.getName();
    boolean required = element.getRepetition_type() == FieldRepetitionType.REQUIRED;
    repetitionLevel = parent == null ? 0 : parent.repetitionLevel + (isRepeated() ? 1 : 0);
    definitionLevel = parent == null ? 0 : parent.definitionLevel + (required ? 0 : 1);
    this.firstChunk = firstChunk;
    boolean leaf = parent != null && element.isSetType() && element.getNum_children() == 0;
    int nextChunk = firstChunk + (leaf ? 1 : 0);
    for (int i = 0; i < element.getNum_children(); i++) {
      SchemaField child = new SchemaField(elements, this, nextChunk, depth + 1);
      // A group without columns has no values.
      if (child.endChunk > nextChunk) {
        children.add(child);
      }
      nextChunk = child.endChunk;
    }
    endChunk = nextChunk;
    shape = leaf ? Shape.LEAF : groupShape(parent);
  }

  boolean isRepeated() {
    return element.getRepetition_type() == FieldRepetitionType.REPEATED;
  }

  private boolean isList() {
    return element.getConverted_type() == ConvertedType.LIST
        || (element.isSetLogicalType() && element.getLogicalType().isSetLIST());
  }

  private boolean isMap() {
    return element.getConverted_type() == ConvertedType.MAP
        || element.getConverted_type() == ConvertedType.MAP_KEY_VALUE
        || (element.isSetLogicalType() && element.getLogicalType().isSetMAP());
  }

  private Shape groupShape(@Nullable SchemaField parent) {
    if (parent == null || children.size() != 1) {
      return Shape.STRUCT;
    }
    SchemaField child = children.get(0);
    if (child.isRepeated()) {
      if (isMap() && child.shape == Shape.STRUCT) {
        return Shape.MAP;
      }
      return isList() ? Shape.WRAPPER : Shape.STRUCT;
    }
    // Old writers leave out a list's middle level, and give its element one of these names.
    boolean isElement =
        element.getName().equals("array")
            || element.getName().equals(parent.element.getName() + "_tuple");
    return parent.isList() && isRepeated() && !isElement ? Shape.WRAPPER : Shape.STRUCT;
  }

  /** Returns the fields that a dotted path can name below this one, through structs only. */
  Stream<SchemaField> descendants() {
    return shape == Shape.STRUCT && !isRepeated()
        ? children.stream().flatMap(child -> Stream.concat(Stream.of(child), child.descendants()))
        : Stream.empty();
  }
}
