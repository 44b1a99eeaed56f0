/**
 * Immutable, compact columns of integers, with one layout for the heap, the network and state.
 * Start at {@link Column}. A {@link Table} combines columns and {@link ListColumn}s, and a {@link
 * MappedTable} keeps one off the heap.
 */
package io.batchmill.columnar;
