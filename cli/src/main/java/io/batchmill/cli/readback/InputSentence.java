package io.batchmill.cli.readback;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.batchmill.chat.ChatTemplate;
import io.batchmill.chat.Conversation;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import io.batchmill.jinja.Template;
import io.batchmill.text.TextSettings;
import io.batchmill.text.Tokenizer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The sentence of one input record of a text feed.
 *
 * @param content what copies of the record have in common
 * @param tokens its words or, if {@code isIds}, its ids in decimal
 * @param labels for each token: null to ignore it, else the token itself or another id in decimal.
 *     The list is null if the record has no labels of its own.
 */
public record InputSentence(
    List<String> content,
    List<String> tokens,
    boolean isIds,
    @Nullable List<@Nullable String> labels) {
  private static final Pattern WORD = Pattern.compile("\\P{IsWhite_Space}+");

  /** Reads the first of the feed's fields that the record has. */
  public static InputSentence of(TextSettings text, Fields fields) throws Rejection {
    for (String field : text.fields()) {
      Conversation conversation =
          field.equals("messages")
              ? Conversation.ofMessages(fields)
              : field.equals("prompt") ? Conversation.ofCompletion(fields) : null;
      if (conversation != null) {
        return ofConversation(text, conversation);
      } else if (field.equals("input_ids") && fields.list(field) != null) {
        return ofIds(text, fields);
      } else if (field.equals("tokens") && fields.list(field) != null) {
        List<String> tokens = requireNonNullElse(fields.list(field), List.of());
        return new InputSentence(tokens, tokens, false, null);
      } else if (field.equals("text") && fields.text(field) != null) {
        return ofText(text, null, fields.required(field));
      } else if (field.equals("prompt") && fields.json(field) != null) {
        return ofText(
            text,
            requireNonNullElse(fields.text(field), ""),
            requireNonNullElse(fields.text("completion"), ""));
      }
    }
    return new InputSentence(List.of(), List.of(), false, null);
  }

  private static InputSentence ofIds(TextSettings text, Fields fields) throws Rejection {
    long[] ids = requireNonNullElse(fields.integers("input_ids"), new long[0]);
    long[] given = ownList(fields, "labels", ids.length);
    long[] attention = ownList(fields, "attention_mask", ids.length);
    long[] completion = trainsOnAll(text) ? null : ownList(fields, "completion_mask", ids.length);
    List<String> tokens = new ArrayList<>();
    List<@Nullable String> labels = new ArrayList<>();
    for (int i = 0; i < ids.length; i++) {
      if (attention == null || attention[i] != 0) {
        boolean ignored =
            (given != null && given[i] < 0) || (completion != null && completion[i] == 0);
        tokens.add(Long.toString(ids[i]));
        labels.add(ignored ? null : Long.toString(given == null ? ids[i] : given[i]));
      }
    }
    return new InputSentence(
        List.of(Arrays.toString(ids), "as ids"),
        tokens,
        true,
        given == null && completion == null ? null : labels);
  }

  private static long @Nullable [] ownList(Fields fields, String field, int length) {
    try {
      if (field.equals("labels")) {
        long[] labels = fields.integers(field);
        return labels != null && labels.length == length ? labels : null;
      }
      float[] mask = fields.reals(field);
      return mask != null && mask.length == length
          ? IntStream.range(0, length).mapToLong(i -> (long) Math.signum(mask[i])).toArray()
          : null;
    } catch (Rejection ignoredByTheJobToo) {
      return null;
    }
  }

  private static InputSentence ofText(TextSettings text, @Nullable String prompt, String rest)
      throws Rejection {
    String before = requireNonNullElse(prompt, "");
    List<String> words = words(before + " " + rest);
    Tokenizer tokenizer = text.tokenizer();
    TextSettings.EndToken end = text.endToken();
    List<String> tokens;
    long inPrompt;
    if (tokenizer == null) {
      tokens = new ArrayList<>(words);
      inPrompt = words(before).size();
      if (end != null && !tokens.get(tokens.size() - 1).equals(end.text())) {
        tokens.add(end.text());
      }
    } else {
      Tokenizer.Encoding encoding = tokenizer.encodeWithOffsets(before + rest, true);
      tokens = decimal(encoding.ids());
      inPrompt =
          IntStream.range(0, tokens.size())
              .takeWhile(
                  i ->
                      encoding.ends()[i] == 0
                          || (encoding.ends()[i] <= before.length()
                              && encoding.starts()[i] < before.length()))
              .count();
      if (end != null && !closing(text, tokens, true).contains(Integer.toString(end.id()))) {
        tokens.add(Integer.toString(end.id()));
      }
    }
    return new InputSentence(
        words,
        tokens,
        tokenizer != null,
        prompt == null ? null : labels(text, tokens, i -> i >= inPrompt));
  }

  private static InputSentence ofConversation(TextSettings text, Conversation conversation)
      throws Rejection {
    ChatTemplate.Chat chat = text.chatTemplates().render(conversation);
    Tokenizer.Encoding encoding =
        requireNonNull(text.tokenizer()).encodeWithOffsets(chat.text(), false);
    List<String> tokens = decimal(encoding.ids());
    List<Template.Span> answers = requireNonNullElse(chat.answers(), List.of());
    return new InputSentence(
        words(conversation.content()),
        tokens,
        true,
        labels(
            text,
            tokens,
            i ->
                answers.stream()
                    .anyMatch(
                        answer ->
                            encoding.ends()[i] > answer.start()
                                && encoding.starts()[i] < answer.end())));
  }

  private static @Nullable List<@Nullable String> labels(
      TextSettings text, List<String> tokens, IntPredicate isAnswer) {
    if (trainsOnAll(text)) {
      return null;
    }
    List<@Nullable String> labels = new ArrayList<>();
    for (int i = 0; i < tokens.size(); i++) {
      labels.add(isAnswer.test(i) ? tokens.get(i) : null);
    }
    return labels;
  }

  /** The special tokens at the end. */
  public static List<String> closing(TextSettings text, List<String> tokens, boolean isIds) {
    int from = tokens.size();
    while (isIds && from > 0 && text.specialIds().contains(Long.valueOf(tokens.get(from - 1)))) {
      from--;
    }
    TextSettings.EndToken end = text.endToken();
    if (!isIds && from > 0 && end != null && end.text().equals(tokens.get(from - 1))) {
      from--;
    }
    return tokens.subList(from, tokens.size());
  }

  private static boolean trainsOnAll(TextSettings text) {
    return text.trainOn() == TextSettings.TrainOn.ALL;
  }

  private static List<String> words(String text) {
    return WORD.matcher(text).results().map(MatchResult::group).toList();
  }

  private static List<String> decimal(long[] ids) {
    return Arrays.stream(ids)
        .mapToObj(Long::toString)
        .collect(Collectors.toCollection(ArrayList::new));
  }

  /** The number of ids that it has in a batch. */
  public int length() {
    return tokens.size();
  }
}
