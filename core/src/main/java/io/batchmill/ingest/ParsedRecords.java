package io.batchmill.ingest;

import io.batchmill.batch.Note;
import io.batchmill.block.RowBlock;
import io.batchmill.counts.Counts;
import io.batchmill.dictionary.BlockKeys;
import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import io.batchmill.wire.WireWriter;
import java.util.List;

/**
 * The result of parsing a run of input records, which a source sends downstream as one message.
 *
 * @param keys for each block, the keys that it needs ids for
 */
public record ParsedRecords(
    List<RowBlock> blocks, List<BlockKeys> keys, List<Note> rejected, Counts counts)
    implements WireWritable {
  @Override
  public void write(WireWriter out) {
    out.putAll(blocks).putAll(keys).putAll(rejected).put(counts);
  }

  public static ParsedRecords read(WireReader in) {
    return new ParsedRecords(
        in.getAll(RowBlock::read),
        in.getAll(BlockKeys::read),
        in.getAll(Note::read),
        Counts.read(in));
  }
}
