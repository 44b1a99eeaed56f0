/**
 * The Parquet format. parquet-java parses the metadata and decodes the pages. Its own file reader
 * needs Hadoop, so {@link Footer} and {@link ChunkPages} fetch the bytes for it. Start with {@link
 * ParquetRecords}, which has a {@link FieldReader} for each column in use.
 */
package io.batchmill.formats.parquet;
