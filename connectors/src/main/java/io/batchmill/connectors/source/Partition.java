package io.batchmill.connectors.source;

import io.batchmill.window.TickAssigner;
import io.batchmill.wire.StoredFormat;
import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import io.batchmill.wire.WireWriter;
import org.apache.flink.api.connector.source.SourceSplit;

/** A partition of a topic, or a file, and how far it has been read. */
final class Partition implements SourceSplit, WireWritable {
  static final StoredFormat FORMAT = new StoredFormat("input partition", 2);
  static final long ENDLESS = Long.MAX_VALUE;
  static final int UNKNOWN = -1;

  /** The topic, or the file's path. */
  final String name;

  /** Within the topic. */
  final int number;

  /** Its place in input order among all the feed's partitions. */
  final int rank;

  /** The first offset that is not to be read. */
  final long stop;

  /** The first offset or line that has not been read. */
  long next;

  /** That of the records just before {@link #next}, by which Kafka finds a truncated log. */
  int leaderEpoch = UNKNOWN;

  /** The offset of the record that has the highest time. */
  long highestTimeOffset = UNKNOWN;

  /** Rows beyond one per record so far, by which positions run ahead of offsets. */
  long extraRows;

  boolean ended;

  /** What its parser has learnt. */
  String memory = "";

  boolean anyUsable;
  String firstRejection = "";
  TickAssigner clock = new TickAssigner();

  Partition(String name, int number, int rank, long next, long stop) {
    this.name = name;
    this.number = number;
    this.rank = rank;
    this.next = next;
    this.stop = stop;
  }

  @Override
  public String splitId() {
    return name + "/" + number;
  }

  static String nameIn(String splitId) {
    return splitId.substring(0, splitId.lastIndexOf('/'));
  }

  Partition copy() {
    return read(FORMAT.open(FORMAT.write(this)));
  }

  @Override
  public void write(WireWriter out) {
    out.putText(name).putInt(number).putInt(rank).putLong(next).putLong(stop);
    out.putLong(extraRows)
        .putFlag(ended)
        .putText(memory)
        .putFlag(anyUsable)
        .putText(firstRejection)
        .put(clock);
    out.putInt(leaderEpoch).putLong(highestTimeOffset);
  }

  static Partition read(WireReader in) {
    Partition partition =
        new Partition(in.getText(), in.getInt(), in.getInt(), in.getLong(), in.getLong());
    partition.extraRows = in.getLong();
    partition.ended = in.getFlag();
    partition.memory = in.getText();
    partition.anyUsable = in.getFlag();
    partition.firstRejection = in.getText();
    partition.clock = TickAssigner.read(in);
    if (in.version() >= 2) {
      partition.leaderEpoch = in.getInt();
      partition.highestTimeOffset = in.getLong();
    }
    return partition;
  }
}
