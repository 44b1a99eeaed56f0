/**
 * What the formats with a schema share. They decode a row's columns into the plain Java objects
 * that {@link TypedValues} lists, and {@link TypedFields} serves those as the feed's fields.
 */
package io.batchmill.formats.typed;
