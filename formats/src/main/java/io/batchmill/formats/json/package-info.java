/**
 * The JSON format. Start with {@link JsonFormat}. {@link JsonValues} picks values out of a document
 * in one pass, and {@link JsonFields} serves them by field name.
 */
package io.batchmill.formats.json;
