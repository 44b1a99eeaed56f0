/**
 * The command line. Start at {@link BatchmillCommand}. Each {@code *Command} class declares the
 * flags of one command, and the larger commands do their work in a sub-package. The other classes
 * here show progress, explain failures and handle Ctrl-C.
 *
 * <p>A new command is a picocli class in this package, listed in the {@code subcommands} of {@link
 * BatchmillCommand}. A new flag is a field of its command.
 */
package io.batchmill.cli;
