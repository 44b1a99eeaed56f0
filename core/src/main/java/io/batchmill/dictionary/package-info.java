/**
 * Assigns integer ids to keys such as tokens, labels and node names. Start at {@link Dictionary}.
 * It receives the distinct keys of each block as {@link BlockKeys}, and replies with {@link
 * BlockIds}. A feed declares its numberings as {@link IdSpace}s.
 */
package io.batchmill.dictionary;
