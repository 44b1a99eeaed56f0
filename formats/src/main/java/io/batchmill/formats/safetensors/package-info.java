/**
 * The safetensors input format. {@link SafetensorsFormat} checks a document, and {@link
 * TensorFields} serves its rows as typed values.
 */
package io.batchmill.formats.safetensors;
