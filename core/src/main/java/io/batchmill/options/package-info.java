/**
 * Reads the options of a job file. Start at {@link OptionReader}, which parses values by their
 * {@link OptionType} and keeps a {@link DeclaredOption} for each key that it is asked for.
 *
 * <p>To add an option, read it where its settings are built, as in {@code FeedOptions}, {@code
 * GraphOptions}, {@code TextOptions} or {@code LabelledOptions}. That one call makes the key known,
 * lists it in the generated docs/options.md and, for a feed's option, saves it with the state. A
 * key that is read as plain text also needs {@link OptionReader#describe}. If the option may change
 * when a job resumes, list it in {@code SavedSettings}.
 */
package io.batchmill.options;
