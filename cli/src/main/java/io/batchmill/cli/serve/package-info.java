/**
 * The {@code serve} command's process: HTTP, the threads that follow the inputs, and their state.
 * Start at {@link io.batchmill.cli.serve.Server}.
 */
package io.batchmill.cli.serve;
