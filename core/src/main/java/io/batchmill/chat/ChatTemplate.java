package io.batchmill.chat;

import io.batchmill.input.Rejection;
import io.batchmill.jinja.Template;
import io.batchmill.jinja.TemplateException;
import java.io.Serializable;
import java.time.LocalDate;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A model's chat template. It travels with the job as text, and is parsed where it is used. */
public final class ChatTemplate implements Serializable {
  private static final long serialVersionUID = 1L;

  private final String source;
  private final ChatTokens tokens;
  private final @Nullable LocalDate today;
  private final boolean findsAnswers;

  private transient @Nullable Parsed parsed;

  private record Parsed(ChatRenderer renderer, @Nullable AnswerFinder finder) {}

  /**
   * A rendered conversation.
   *
   * @param answers the parts of the text that get labels, in order; null if they were not looked
   *     for
   */
  public record Chat(String text, @Nullable List<Template.Span> answers) {}

  /**
   * Throws a {@link TemplateException} unless the template can render a plain dialogue and, if they
   * are to be found, shows where its answers are.
   */
  public ChatTemplate(
      String source, ChatTokens tokens, @Nullable LocalDate today, boolean findsAnswers) {
    this.source = source;
    this.tokens = tokens;
    this.today = today;
    this.findsAnswers = findsAnswers;
    if (!parsed().renderer.render(Probes.DIALOGUE).text().contains(Probes.ANSWERED_AGAIN)) {
      throw new TemplateException("it does not write the content of a dialogue's messages");
    }
  }

  public Chat render(Conversation conversation) throws Rejection {
    Parsed template = parsed();
    try {
      Template.Rendering rendering = template.renderer.render(conversation);
      return new Chat(
          rendering.text(),
          template.finder == null ? null : template.finder.find(conversation, rendering));
    } catch (TemplateException e) {
      throw new Rejection("the chat template cannot take this conversation: " + e.getMessage());
    }
  }

  private synchronized Parsed parsed() {
    if (parsed == null) {
      ChatRenderer renderer = new ChatRenderer(new Template(source), tokens.special(), today);
      parsed = new Parsed(renderer, findsAnswers ? new AnswerFinder(renderer, tokens) : null);
    }
    return parsed;
  }
}
