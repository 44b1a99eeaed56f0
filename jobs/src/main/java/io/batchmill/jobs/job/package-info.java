/**
 * Turns the options of a job file into a Flink job, and runs it.
 *
 * <p>{@link Job} reads the file's keys, and a {@link ConfiguredFeed} joins each feed's source,
 * topology and sink; a new kind of feed is added there. {@link LocalRun} runs a job in this
 * process, and {@link ClusterRun} submits it to a cluster.
 */
package io.batchmill.jobs.job;
