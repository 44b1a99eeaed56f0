/**
 * The Avro format. Start with {@link AvroFormat}. Each record is decoded by the schema that wrote
 * it, with a {@link DatumParser}, and fields go by name, so a schema may change at any record. The
 * schema comes from a container file's header, the job file or a {@link SchemaRegistry}.
 */
package io.batchmill.formats.avro;
