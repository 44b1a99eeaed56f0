package io.batchmill.chat;

import io.batchmill.jinja.TemplateException;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** Made-up conversations, whose words show where a template puts each message. */
final class Probes {
  static final String INSTRUCTION = "Szrules";
  static final String ASKED = "Qzfirst";
  static final String ANSWERED = "Azfirst";
  static final String ASKED_AGAIN = "Qzsecond";
  static final String ANSWERED_AGAIN = "Azsecond";
  static final String CALLED = "Czargument";
  static final String RETURNED = "Rzresult";

  static final Conversation QUESTION = of("null", said("user", ASKED));
  static final Conversation DIALOGUE =
      of(
          "null",
          said("user", ASKED),
          said("assistant", ANSWERED),
          said("user", ASKED_AGAIN),
          said("assistant", ANSWERED_AGAIN));

  static final Conversation INSTRUCTED =
      of(
          "null",
          said("system", INSTRUCTION),
          said("user", ASKED),
          said("assistant", ANSWERED),
          said("user", ASKED_AGAIN),
          said("assistant", ANSWERED_AGAIN));

  private static final String TOOLS =
      """
      [{"type": "function", "function": {"name": "look_up", "description": "Looks up a word.",
        "parameters": {"type": "object", "required": ["word"],
          "properties": {"word": {"type": "string", "description": "The word."}}}}}]""";
  private static final String CALL =
      """
      {"id": "call12345", "type": "function", "function": {"name": "look_up", "arguments": %s}}""";
  private static final String RESULT =
      """
      {"role": "tool", "name": "look_up", "tool_call_id": "call12345", "content": "%s"}""";

  private Probes() {}

  /**
   * Calls of a tool, their results and an answer, if the template can write them. Some templates
   * want the arguments as text.
   */
  static Optional<Conversation> toolUse(ChatRenderer renderer, int calls) {
    for (String arguments : List.of("{\"word\": \"%s\"}", "\"{\\\"word\\\": \\\"%s\\\"}\"")) {
      String call = CALL.formatted(arguments.formatted(CALLED));
      Conversation probe =
          of(
              TOOLS,
              said("user", ASKED),
              "{\"role\": \"assistant\", \"content\": \"\", \"tool_calls\": "
                  + Collections.nCopies(calls, call)
                  + "}",
              String.join(", ", Collections.nCopies(calls, RESULT.formatted(RETURNED))),
              said("assistant", ANSWERED));
      if (writes(renderer, probe, RETURNED)) {
        return Optional.of(probe);
      }
    }
    return Optional.empty();
  }

  /** Many templates know no tools or system messages, and refuse real ones as they do a probe. */
  static boolean writes(ChatRenderer renderer, Conversation probe, String word) {
    try {
      return renderer.render(probe).text().contains(word);
    } catch (TemplateException e) {
      return false;
    }
  }

  private static String said(String role, String content) {
    return "{\"role\": \"%s\", \"content\": \"%s\"}".formatted(role, content);
  }

  private static Conversation of(String tools, String... messages) {
    return Conversation.of("[" + String.join(", ", messages) + "]", tools);
  }
}
