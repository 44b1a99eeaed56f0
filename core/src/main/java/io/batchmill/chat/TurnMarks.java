package io.batchmill.chat;

import io.batchmill.jinja.Template.Span;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * The texts with which a template opens and ends the assistant's turns. They are learnt from what
 * it writes around made-up messages.
 *
 * @param headers what comes before an answer, after a user's message or a tool's
 * @param headersCloseQuestions whether they are written with that message, and not with the answer
 * @param prefill what the template adds after a header when it asks for an answer, such as the
 *     start of a thought; the model does not write that either
 * @param nextResults what follows a header in place of an answer if another tool's result comes
 * @param ends the tokens that end an answer
 */
record TurnMarks(
    List<String> headers,
    boolean headersCloseQuestions,
    String prefill,
    List<String> nextResults,
    List<String> ends) {
  static TurnMarks learn(ChatRenderer renderer, ChatTokens tokens) {
    String question = after(Probes.ASKED, renderer.render(Probes.QUESTION).text());
    String prompt =
        after(
            Probes.ASKED, renderer.render(Probes.QUESTION, true, UnaryOperator.identity()).text());
    String dialogue = renderer.render(Probes.DIALOGUE).text();
    String lead =
        sharedStart(
            prompt,
            between(Probes.ASKED, Probes.ANSWERED, dialogue),
            between(Probes.ASKED_AGAIN, Probes.ANSWERED_AGAIN, dialogue),
            tokens);
    // Some templates write the header with the user's turn, and add nothing to ask for an answer.
    String added = lead.substring(sharedStart(lead, question, question, tokens).length());
    List<String> headers = new ArrayList<>(List.of(added.isBlank() ? lead : added));
    // Others write no header after a tool's result, so the token that closes that must serve.
    Optional<String> afterResult =
        Probes.toolUse(renderer, 1)
            .map(probe -> between(Probes.RETURNED, Probes.ANSWERED, renderer.render(probe).text()))
            .filter(text -> !text.contains(headers.get(0)))
            .flatMap(tokens::lastIn);
    afterResult.ifPresent(headers::add);
    Optional<String> nextResult =
        Probes.toolUse(renderer, 2)
            .map(probe -> between(Probes.RETURNED, Probes.RETURNED, renderer.render(probe).text()))
            .flatMap(text -> afterResult.map(closing -> after(closing, text)))
            .flatMap(tokens::firstIn);
    headers.removeIf(String::isBlank);

    Set<String> ends = new TreeSet<>(tokens.stops());
    tokens.firstIn(between(Probes.ANSWERED, Probes.ASKED_AGAIN, dialogue)).ifPresent(ends::add);
    tokens.firstIn(after(Probes.ANSWERED_AGAIN, dialogue)).ifPresent(ends::add);
    return new TurnMarks(
        headers,
        added.isBlank(),
        prompt.substring(lead.length()),
        nextResult.stream().toList(),
        List.copyOf(ends));
  }

  /** The start that three texts share, without a part of a token at its end. */
  private static String sharedStart(String first, String second, String third, ChatTokens tokens) {
    int length = StringUtils.getCommonPrefix(first, second, third).length();
    return first.substring(0, tokens.borderAtOrBefore(first, length));
  }

  private static String after(String start, String text) {
    return StringUtils.substringAfter(text, start);
  }

  private static String between(String start, String end, String text) {
    return StringUtils.substringBefore(after(start, text), end);
  }

  /** Changes one character of each mark that a message has typed, so that none is found there. */
  String disguise(String typed) {
    String text = typed;
    for (List<String> marks : List.of(headers, nextResults, ends)) {
      for (String mark : marks) {
        String core = mark.strip();
        if (text.contains(core)) {
          text = text.replace(core, (core.startsWith("_") ? "-" : "_") + core.substring(1));
        }
      }
    }
    return text;
  }

  /** Returns what follows each header, through the token that ends it or else to the text's end. */
  List<Span> answersIn(String text) {
    List<Span> answers = new ArrayList<>();
    MarkSearch nextHeader = new MarkSearch(text, headers);
    MarkSearch nextEnd = new MarkSearch(text, ends);
    for (Span header = nextHeader.from(0); header != null; ) {
      int afterHeader = header.end();
      int start = afterHeader + (text.startsWith(prefill, afterHeader) ? prefill.length() : 0);
      Span end = nextEnd.from(start);
      Span later = nextHeader.from(afterHeader);
      // A header that closes a user's or a tool's message may be followed by another such message.
      boolean closes = headersCloseQuestions || !text.startsWith(headers.get(0), header.start());
      if ((closes && later != null && (end == null || later.end() <= end.start()))
          || nextResults.stream().anyMatch(token -> text.startsWith(token, afterHeader))) {
        header = later;
        continue;
      }
      header = end == null ? null : nextHeader.from(end.end());
      // One token may close the answer, and a second the turn.
      Span second = end == null ? null : nextEnd.from(end.end());
      end = end != null && second != null && second.start() == end.end() ? second : end;
      // A template may write a header after a user's last turn, with no answer to it.
      if (start < text.length()) {
        answers.add(new Span(start, end == null ? text.length() : end.end()));
      }
    }
    return answers;
  }

  /**
   * Makes a {@code generation} block end with the token that ends the answer. Some templates leave
   * that out, and others include the line break after it.
   */
  Span throughEnd(Span block, String text) {
    String written = text.substring(block.start(), block.end()).stripTrailing();
    if (ends.stream().anyMatch(written::endsWith)) {
      return new Span(block.start(), block.start() + written.length());
    }
    int next = block.end();
    while (next < text.length() && Character.isWhitespace(text.charAt(next))) {
      next++;
    }
    for (String end : ends) {
      if (text.startsWith(end, next)) {
        return new Span(block.start(), next + end.length());
      }
    }
    return block;
  }

  /** Finds the earliest of several marks, from places that never go back. */
  private static final class MarkSearch {
    private final String text;
    private final List<String> marks;
    private final int[] found;

    MarkSearch(String text, List<String> marks) {
      this.text = text;
      this.marks = marks;
      this.found = marks.stream().mapToInt(text::indexOf).toArray();
    }

    @Nullable Span from(int start) {
      Span earliest = null;
      for (int i = 0; i < found.length; i++) {
        if (found[i] >= 0 && found[i] < start) {
          found[i] = text.indexOf(marks.get(i), start);
        }
        if (found[i] >= 0 && (earliest == null || found[i] < earliest.start())) {
          earliest = new Span(found[i], found[i] + marks.get(i).length());
        }
      }
      return earliest;
    }
  }
}
