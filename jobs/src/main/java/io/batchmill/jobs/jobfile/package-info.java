/**
 * Loads a job file: its YAML, the {@code -D} overrides and the environment variables. Start at
 * {@link JobFile}. This package knows no key's meaning; each key is read where it is used.
 */
package io.batchmill.jobs.jobfile;
