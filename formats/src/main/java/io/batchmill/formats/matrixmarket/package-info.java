/** The Matrix Market format, in which each entry of a sparse matrix is an edge. */
package io.batchmill.formats.matrixmarket;
