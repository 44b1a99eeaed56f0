package io.batchmill.jobs.job;

import java.util.Collection;
import org.apache.flink.state.rocksdb.RocksDBOptionsFactory;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.CompactionStyle;
import org.rocksdb.DBOptions;

/**
 * Makes RocksDB compact less often. The state is large values that are written once and read only
 * after a restore, and a checkpoint must upload again whatever a compaction has rewritten.
 */
public final class LazyCompaction implements RocksDBOptionsFactory {
  private static final long serialVersionUID = 1L;

  @Override
  public DBOptions createDBOptions(DBOptions options, Collection<AutoCloseable> toClose) {
    // Each checkpoint adds to the manifest and uploads all of it, and by default it grows to 1 GB.
    return options.setMaxManifestFileSize(1 << 17);
  }

  @Override
  public ColumnFamilyOptions createColumnOptions(
      ColumnFamilyOptions options, Collection<AutoCloseable> toClose) {
    return options
        .setCompactionStyle(CompactionStyle.UNIVERSAL)
        .setLevel0FileNumCompactionTrigger(16)
        .setLevel0SlowdownWritesTrigger(40)
        .setLevel0StopWritesTrigger(56);
  }
}
