/** The plain text format, in which each line or record is a sentence. */
package io.batchmill.formats.text;
