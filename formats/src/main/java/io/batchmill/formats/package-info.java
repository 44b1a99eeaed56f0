/**
 * Turns the bytes of files and Kafka records into {@link io.batchmill.input.Fields}. Start with
 * {@link Formats}, which creates a format from the job file. {@link FileFormat} does so for files,
 * and {@link InputFiles} finds them. Each format has its own subpackage, and they share {@code
 * parser}, {@code file} and {@code typed}.
 *
 * <p>To add an input format:
 *
 * <ol>
 *   <li>Implement {@link io.batchmill.formats.parser.RecordFormat} and {@code Fields} in a new
 *       subpackage. {@code text} is the smallest example, and {@code safetensors} a binary one. A
 *       binary format overrides {@code RecordFormat.open}, whose default splits a file into lines.
 *       One with a schema need only decode its values for {@code typed.TypedFields}.
 *   <li>Add it to {@code Formats.Name} and its {@code isBinary}, and to the switch in {@code
 *       Formats.create}.
 *   <li>Add its file extensions to {@code FileFormat.formatByName}. If {@code file.BinaryFiles}
 *       knows its signature, update the advice there.
 * </ol>
 */
package io.batchmill.formats;
