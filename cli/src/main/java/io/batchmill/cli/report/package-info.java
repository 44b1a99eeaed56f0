/**
 * Formats numbers, lists and user data in the same way for all commands; see {@link ReportText}.
 */
package io.batchmill.cli.report;
