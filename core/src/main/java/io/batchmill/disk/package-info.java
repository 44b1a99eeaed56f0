/**
 * A {@link LockFile}, a {@link TemporaryFolder} and a {@link MappedFile} on the local disk, all of
 * which cope with a process that is killed.
 */
package io.batchmill.disk;
