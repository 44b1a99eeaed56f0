/**
 * Holds {@link SettingException}, the error for a wrong option. It is public API, so it keeps this
 * package name although it is in the core module.
 */
package io.batchmill.operators.settings;
