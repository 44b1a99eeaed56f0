package io.batchmill.adjacency;

import io.batchmill.kernel.FlatSegment;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * A segment without its deleted edges, as one version of an edge set has it.
 *
 * @param run is shared by the segments that one compaction wrote, among which a node is usually in
 *     only one
 * @param expired how many edges, in the segment's order of expiry, have expired
 */
record LiveSegment(Segment segment, long run, DeletionVector deleted, int expired) {
  LiveSegment(Segment segment, long run) {
    this(segment, run, DeletionVector.NONE, 0);
  }

  int size() {
    return segment.size - deleted.size();
  }

  LiveSegment without(IntList offsets, int nowExpired) {
    return new LiveSegment(segment, run, deleted.with(offsets, segment.size), nowExpired);
  }

  /** Describes the segment for a device, which needs only some fields. */
  FlatSegment flatten(Set<EdgeField> fields) {
    RowTable rows = segment.rowTable;
    List<FlatSegment.Column> columns = new ArrayList<>(List.of(flatten(rows.slots())));
    for (EdgeField field : EdgeField.values()) {
      columns.add(
          fields.contains(field)
              ? flatten(segment.column(field.index))
              : FlatSegment.Column.UNUSED);
    }
    return new FlatSegment(
        segment,
        segment.size,
        new FlatSegment.RowTable(
            rows.slotCount(), rows.minNode(), rows.firstHash(), rows.lastHash(), rows.scale()),
        columns,
        deleted.size() == 0 ? null : new FlatSegment.Deletions(deleted, deleted::toWords));
  }

  private static FlatSegment.Column flatten(PackedColumn column) {
    return new FlatSegment.Column(column.bytes(), column.base(), column.width());
  }
}
