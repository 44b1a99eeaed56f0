package io.batchmill.planner;

import io.batchmill.batch.Batch;
import io.batchmill.counts.Counts;
import io.batchmill.kernel.Kernels;
import java.io.Serializable;

/** Makes a ticket into its batch, for feeds whose rows are all that a batch needs. */
public interface BatchEncoder extends Serializable {
  Batch encode(PlannedBatch planned, Kernels kernels, Counts counts);
}
