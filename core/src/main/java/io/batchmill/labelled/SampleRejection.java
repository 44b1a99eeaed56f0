package io.batchmill.labelled;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import io.batchmill.batch.Note;
import io.batchmill.block.RowBlock;
import io.batchmill.columnar.Table;
import io.batchmill.counts.Counts;

/**
 * Rejects a sample that conflicts with other samples. The original record is gone by then, so it is
 * rebuilt from the row.
 */
final class SampleRejection {

  private SampleRejection() {}

  static void add(RowBlock samples, int row, LabelEncoding encoding, String reason, Counts counts) {
    Table table = samples.table();
    ObjectNode sample = JsonNodeFactory.instance.objectNode();
    sample.putRawValue("id", new RawValue(LabelledFeed.id(table, row)));
    sample.put("label", LabelledFeed.label(samples, row, encoding));
    ArrayNode features = sample.putArray("features");
    for (float feature :
        table.list(LabelledFeed.FEATURES).select(new int[] {row}).values().toFloats()) {
      features.add(feature);
    }
    if (table.list(LabelledFeed.PAYLOAD).length(row) > 0) {
      sample.putRawValue("payload", new RawValue(LabelledFeed.payload(table, row)));
    }
    counts.rejectAccepted(
        Note.rejected(
            describePosition(table.column(RowBlock.POSITION).get(row)), reason, sample.toString()));
  }

  private static String describePosition(long position) {
    long perPartition = RowBlock.position(1, 0);
    return "input " + position / perPartition + ", row " + position % perPartition;
  }
}
