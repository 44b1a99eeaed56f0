/**
 * The {@code check} command, which finds what would stop a job before it starts. Start at {@link
 * JobCheck}. It calls {@link InputCheck} and {@link KafkaCheck}, and all report to a {@link
 * Checklist}. A new tensor adds its bytes to the estimate in {@link BatchSize}.
 */
package io.batchmill.cli.check;
