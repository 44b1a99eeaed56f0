/**
 * Warnings about feeds that run without error but make useless batches. {@link FeedDiagnosis}
 * derives them from a feed's counts, and {@link DryRun} gets such counts without starting a job.
 *
 * <p>For a new warning, count the evidence where it occurs and add a check to {@link
 * FeedDiagnosis}, or to {@code GraphDiagnosis} if it is about graphs.
 */
package io.batchmill.diagnosis;
