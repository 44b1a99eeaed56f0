/**
 * The Flink operators that every feed has. Start at {@link FeedTopology}, which connects them. Each
 * operator is a thin shell around a class of the core module that does the work.
 *
 * <p>{@link SavedSettings} decides which options may change when a job resumes from its state.
 */
package io.batchmill.operators.feed;
