/**
 * Holds only {@link Main}, whose full name scripts rely on. The commands are in {@code
 * io.batchmill.cli}.
 */
package io.batchmill.jobs.cli;
