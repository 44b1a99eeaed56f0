package io.batchmill.chat;

import io.batchmill.jinja.Template.Rendering;
import io.batchmill.jinja.Template.Span;
import io.batchmill.jinja.TemplateException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds the assistant's turns in a rendered conversation, by the template's {@code generation}
 * blocks or else by its {@link TurnMarks}. It throws rather than put a label in a wrong place.
 */
final class AnswerFinder {
  private static final String REMEDY = "; mark them with {% generation %}, or set train-on: all";

  private final ChatRenderer renderer;
  private final TurnMarks marks;
  private final boolean understandsTools;

  AnswerFinder(ChatRenderer renderer, ChatTokens tokens) {
    this.renderer = renderer;
    this.marks = TurnMarks.learn(renderer, tokens);
    boolean understandsDialogue =
        findsOnlyAnswers(Probes.DIALOGUE)
            && (!Probes.writes(renderer, Probes.INSTRUCTED, Probes.INSTRUCTION)
                || findsOnlyAnswers(Probes.INSTRUCTED));
    if (!renderer.template().marksGeneration() && !understandsDialogue) {
      throw new TemplateException(
          "the assistant's turns cannot be told from the others, by a header and an end token"
              + REMEDY);
    }
    this.understandsTools =
        Stream.of(1, 2)
            .flatMap(calls -> Probes.toolUse(renderer, calls).stream())
            .allMatch(this::findsOnlyAnswers);
  }

  private boolean findsOnlyAnswers(Conversation probe) {
    String text = renderer.render(probe).text();
    List<Span> spans = marks.answersIn(text);
    String answers =
        spans.stream()
            .map(span -> text.substring(span.start(), span.end()))
            .collect(Collectors.joining());
    return spans.size() == 2
        && answers.contains(Probes.ANSWERED)
        && Stream.of(Probes.ANSWERED_AGAIN, Probes.CALLED)
            .allMatch(word -> answers.contains(word) == text.contains(word))
        && Stream.of(Probes.INSTRUCTION, Probes.ASKED, Probes.ASKED_AGAIN, Probes.RETURNED)
            .noneMatch(answers::contains);
  }

  /** Returns the answers that get labels, in order. */
  List<Span> find(Conversation conversation, Rendering rendering) {
    boolean marked = renderer.template().marksGeneration();
    List<Span> answers = marked ? marked(rendering) : unmarked(conversation, rendering.text());
    int all = conversation.answersBefore(conversation.messages().size());
    int inPrompt = conversation.answersBefore(conversation.promptMessages());
    // Some templates write a message's reasoning as a turn of its own.
    long thoughts =
        conversation.messages().valueStream().filter(message -> message.has("thinking")).count();
    boolean plausible = marked || (answers.size() >= all && answers.size() <= all + thoughts);
    if (inPrompt > 0 ? answers.size() != all : !plausible) {
      throw new TemplateException(
          "it shows %d turns of the assistant for %d messages".formatted(answers.size(), all)
              + REMEDY);
    }
    return answers.subList(inPrompt, answers.size());
  }

  /** A template may write one answer in several blocks. */
  private List<Span> marked(Rendering rendering) {
    List<Span> joined = new ArrayList<>();
    for (Span block : rendering.generated()) {
      int last = joined.size() - 1;
      if (last >= 0 && joined.get(last).end() == block.start()) {
        joined.set(last, new Span(joined.get(last).start(), block.end()));
      } else if (block.start() < block.end()) {
        joined.add(block);
      }
    }
    return joined.stream().map(block -> marks.throughEnd(block, rendering.text())).toList();
  }

  private List<Span> unmarked(Conversation conversation, String text) {
    if (!understandsTools
        && conversation.messages().valueStream().anyMatch(message -> message.has("tool_calls"))) {
      throw new TemplateException("the assistant's turns cannot be told from a tool's" + REMEDY);
    }
    if (marks.headersCloseQuestions() && conversation.hasUnaskedAnswer()) {
      throw new TemplateException("an answer that follows no user or tool has no header" + REMEDY);
    }
    // A message may quote a header or an end token, which must not move any label.
    if (!conversation.hasText(typed -> !marks.disguise(typed).equals(typed))) {
      return marks.answersIn(text);
    }
    String disguised = renderer.render(conversation, false, marks::disguise).text();
    if (disguised.length() != text.length()) {
      throw new TemplateException(
          "a message holds a token that opens or ends the assistant's turns" + REMEDY);
    }
    return marks.answersIn(disguised);
  }
}
