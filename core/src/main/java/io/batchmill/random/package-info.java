/**
 * Reproducible randomness without generator state. {@link Seeds} derives random values by hashing,
 * and {@link Permutation} builds shuffles on it. A change to either changes every feed's batches.
 */
package io.batchmill.random;
