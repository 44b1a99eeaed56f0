/**
 * Writes conversations as a chat model expects them, and finds the assistant's answers in that
 * text. Start at {@link ChatTemplate}.
 */
package io.batchmill.chat;
