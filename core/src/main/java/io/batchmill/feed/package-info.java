/**
 * What all kinds of feed have in common. Start at {@link Feed}, the interface that a new kind
 * implements.
 *
 * <p>An option for every kind of feed is read in {@link FeedOptions} and kept in {@link
 * FeedSettings}.
 */
package io.batchmill.feed;
