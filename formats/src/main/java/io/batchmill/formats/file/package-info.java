/**
 * Reads files as bytes, whatever their format. {@link FileContent} handles packing and character
 * sets, and a {@link RecordSplitter} splits text into records.
 */
package io.batchmill.formats.file;
