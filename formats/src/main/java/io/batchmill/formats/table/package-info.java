/**
 * The format of CSV and other tables. {@link TableSniffer} finds the separator and the header, and
 * {@link TableFields} then maps each row's cells to fields. {@link TableFileRecords} drives them
 * for a file, and {@link TableTopicParser} for a Kafka partition.
 *
 * <p>A resumed job must read its input as before. A change to which rows or columns are read
 * therefore needs a new version in {@link io.batchmill.formats.file.ReadingRules}.
 */
package io.batchmill.formats.table;
