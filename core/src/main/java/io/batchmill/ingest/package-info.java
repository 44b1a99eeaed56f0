/**
 * The path from parsed records to the rows of closed panes. {@link ParsedRecordsBuilder} runs in
 * the source and sorts rows into blocks by tick. {@link WindowBuffer} holds the blocks until their
 * tick has closed and their keys have ids.
 */
package io.batchmill.ingest;
