/**
 * Public library classes for graphs in memory: {@link SparseStorage}, a sparse matrix with COO, CSR
 * and CSC views, and {@link EdgeExcluder}, which removes edges from a sampled {@link Frontier}.
 *
 * <p>A running feed uses {@link EdgeExcluder}, but keeps its changing graph in {@code
 * io.batchmill.adjacency}.
 */
package io.batchmill.sparse;
