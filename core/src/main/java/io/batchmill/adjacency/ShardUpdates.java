package io.batchmill.adjacency;

import io.batchmill.columnar.Table;
import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import io.batchmill.wire.WireWriter;
import java.util.Map;
import java.util.function.Consumer;

/** Updates of one tick on their way to one shard. */
public record ShardUpdates(int shard, long tick, EdgeUpdates updates) implements WireWritable {
  public static void emit(
      Map<Integer, EdgeUpdates> byShard, long tick, Consumer<ShardUpdates> out) {
    byShard.forEach((shard, updates) -> out.accept(new ShardUpdates(shard, tick, updates)));
  }

  @Override
  public void write(WireWriter out) {
    out.putInt(shard).putLong(tick).put(updates.table());
  }

  public static ShardUpdates read(WireReader in) {
    return new ShardUpdates(in.getInt(), in.getLong(), new EdgeUpdates(Table.read(in)));
  }
}
