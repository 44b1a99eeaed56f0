/**
 * Renders Jinja templates as Transformers does. Start at {@link Template}.
 *
 * <p>Jinjava splits a template into tokens and parses its expressions. Its interpreter is not used,
 * because it gives operators, filters and loops Java's meanings, and reaches objects by reflection.
 * The classes here give them Python's meanings, on JSON values alone. What they do not implement is
 * an error, and never a guess.
 *
 * <p>A new filter goes into {@code Filters}, and a method of strings or dicts into {@code Methods}.
 */
package io.batchmill.jinja;
