/**
 * A feed's output as the audit reads it: {@link PublishedBatches} and {@link SideRecords}. Reading
 * checks what needs no input, such as the order of steps and the dictionary. {@link Fault} and
 * {@link Findings} are what all checks report with.
 */
package io.batchmill.cli.audit.output;
