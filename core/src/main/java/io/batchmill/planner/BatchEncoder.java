package io.batchmill.planner;

import io.batchmill.batch.Batch;
import io.batchmill.counts.Counts;
import io.batchmill.kernel.Kernels;
import java.io.Serializable;

/** Encodes a planned batch as tensors, for feeds whose batches need nothing but their own rows. */
public interface BatchEncoder extends Serializable {
  Batch encode(PlannedBatch planned, Kernels kernels, Counts counts);
}
