/**
 * A {@link LockFile} and a {@link TemporaryFolder} on the local disk, both of which cope with a
 * process that is killed.
 */
package io.batchmill.disk;
