package io.batchmill.graph;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.batchmill.batch.Note;
import io.batchmill.block.RowBlock;
import io.batchmill.columnar.ListColumn;
import io.batchmill.columnar.Table;
import io.batchmill.counts.Counts;
import io.batchmill.dictionary.DictionarySlice;
import io.batchmill.feed.InputDefinition;
import io.batchmill.input.TimestampUnit;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * Rejects the rows that have another number of features than the first. That is known only once
 * their window has closed, so the rejected record is rebuilt from the row.
 */
final class FeatureWidthCheck {
  private FeatureWidthCheck() {}

  /** Returns the other rows of a block, which are all of one input and have their ids. */
  static Table keepFitting(GraphFeed feed, Table rows, DictionarySlice dictionary, Counts counts) {
    if (rows.lists().isEmpty() || rows.list(0).values().size() == 0) {
      return rows;
    }
    List<InputDefinition> inputs = feed.inputs();
    long position = rows.column(RowBlock.POSITION).min();
    InputDefinition input =
        inputs.stream()
            .filter(each -> each.firstPosition(inputs.size()) <= position)
            .findFirst()
            .orElse(inputs.get(0));
    long operation = rows.column(EdgeColumns.OPERATION).max();
    FeatureSettings features = feed.graph().features();
    int width =
        (operation == EdgeColumns.FEATURES
                ? features.ofNodes().stream()
                    .filter(nodes -> nodes.type() == rows.column(EdgeColumns.RELATION).min())
                    .findFirst()
                    .orElseThrow()
                    .width()
                : Objects.requireNonNull(features.ofEdges()))
            .in(dictionary);
    ListColumn lists = rows.list(0);
    IntPredicate fits = row -> lists.length(row) == width || lists.length(row) == 0;
    IntStream.range(0, rows.size())
        .filter(fits.negate())
        .forEach(
            row -> {
              long number =
                  rows.column(RowBlock.POSITION).get(row) - input.firstPosition(inputs.size());
              long perPartition = RowBlock.position(1, 0);
              counts.rejectAccepted(
                  Note.rejected(
                      input.key() + " " + number / perPartition + ", row " + number % perPartition,
                      input.qualify(
                          "'features' has %d values, but the first row with features has %d; if that is the wrong one, start afresh with feature-count set"
                              .formatted(lists.length(row), width)),
                      record(rows, row)));
              if (!EdgeColumns.isUpdate(operation)) {
                counts.add(
                    operation == EdgeColumns.FEATURES
                        ? GraphFeed.FEATURE_ROWS
                        : GraphFeed.TARGET_ROWS,
                    -1);
              }
            });
    return rows.filter(fits);
  }

  private static String record(Table rows, int row) {
    ObjectNode record = JsonNodeFactory.instance.objectNode();
    if (rows.column(EdgeColumns.OPERATION).get(row) == EdgeColumns.FEATURES) {
      record.put("node", rows.column(EdgeColumns.SRC).get(row));
    } else {
      record
          .put("src", rows.column(EdgeColumns.SRC).get(row))
          .put("dst", rows.column(EdgeColumns.DST).get(row))
          .put("id", rows.column(EdgeColumns.ID).get(row));
    }
    if (rows.column(RowBlock.TIME).get(row) != TimestampUnit.BEGINNING) {
      record.put("time", Instant.ofEpochMilli(rows.column(RowBlock.TIME).get(row)).toString());
    }
    ArrayNode features = record.putArray("features");
    for (float feature : rows.list(0).select(new int[] {row}).values().toFloats()) {
      features.add(feature);
    }
    return record.toString();
  }
}
