/**
 * The interfaces that an input format implements, and the helpers that formats share. Start with
 * {@link RecordFormat}, which creates a {@link RecordParser} for a Kafka partition or {@link
 * FileRecords} for a file. {@link FieldMap} says where each field is in the input.
 */
package io.batchmill.formats.parser;
