/**
 * The format of Debezium's change events, built on the JSON format. Start with {@link
 * ChangeEventParser}, which turns an event into adds and deletes.
 */
package io.batchmill.formats.debezium;
