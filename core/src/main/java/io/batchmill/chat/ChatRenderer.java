package io.batchmill.chat;

import io.batchmill.jinja.Template;
import io.batchmill.jinja.TemplateValues;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Gives a template the variables that {@code apply_chat_template} gives it. */
record ChatRenderer(
    Template template, Map<String, String> specialTokens, @Nullable LocalDate today) {
  Template.Rendering render(Conversation conversation) {
    return render(conversation, false, UnaryOperator.identity());
  }

  /** Renders the conversation with a change to each of its strings. */
  Template.Rendering render(
      Conversation conversation, boolean addGenerationPrompt, UnaryOperator<String> change) {
    Map<String, Object> variables = new HashMap<>(specialTokens);
    variables.put("documents", TemplateValues.NONE);
    conversation
        .options()
        .properties()
        .forEach(
            entry -> variables.put(entry.getKey(), TemplateValues.of(entry.getValue(), change)));
    variables.put("messages", TemplateValues.of(conversation.messages(), change));
    variables.put("tools", TemplateValues.of(conversation.tools(), change));
    variables.put("add_generation_prompt", addGenerationPrompt);
    return template.render(variables, conversation.size(), today);
  }
}
