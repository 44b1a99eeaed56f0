package io.batchmill.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.batchmill.block.RowBlockBuilder;
import io.batchmill.chat.ChatTemplate;
import io.batchmill.chat.Conversation;
import io.batchmill.counts.Counts;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import io.batchmill.jinja.Template;
import io.batchmill.random.Seeds;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Finds a record's tokens and their labels. A sentence is valid until the next one is parsed. */
final class SentenceParser {
  private final TextSettings text;
  private final long splitSeed;
  private final TokenRanges words = new TokenRanges();

  SentenceParser(TextSettings text, long splitSeed) {
    this.text = text;
    this.splitSeed = splitSeed;
  }

  Sentence parse(Fields fields, RowBlockBuilder block, Counts counts) throws Rejection {
    for (String field : text.fields()) {
      Sentence found =
          switch (field) {
            case "input_ids" -> ofIds(fields, counts);
            case "tokens" -> ofTokens(fields.list(field), block);
            case "messages" -> ofConversation(Conversation.ofMessages(fields));
            case "prompt" -> ofCompletion(fields, block);
            default -> ofText(fields, field, block);
          };
      if (found != null) {
        return found;
      }
    }
    // An empty string is a blank sentence to skip, and not a missing field.
    if (text.fields().contains("text") && fields.json("text") != null) {
      return Sentence.BLANK;
    }
    throw fields.missing(text.fields().size() == 1 ? text.fields().get(0) : "text");
  }

  private @Nullable Sentence ofIds(Fields fields, Counts counts) throws Rejection {
    long[] ids = fields.integers("input_ids");
    if (ids == null) {
      return null;
    }
    GivenLabels given = GivenLabels.read(ids, fields, text.trainOn(), counts);
    return numbered(
        given.ids(), given.codes(), () -> Arrays.stream(ids).reduce(splitSeed, Seeds::derive));
  }

  private @Nullable Sentence ofTokens(@Nullable List<String> tokens, RowBlockBuilder block)
      throws Rejection {
    if (tokens == null) {
      return null;
    }
    words.set(tokens);
    return ofWords("tokens", null, -1, block);
  }

  private @Nullable Sentence ofText(Fields fields, String field, RowBlockBuilder block)
      throws Rejection {
    byte[] line = fields.utf8(field);
    if (line == null) {
      return null;
    }
    words.splitAtWhiteSpace(line);
    Tokenizer tokenizer = text.tokenizer();
    if (tokenizer == null || words.size() == 0) {
      return ofWords("text", text.endToken(), -1, block);
    }
    // The words choose the split, so that a change of tokenizer moves no sentence into training.
    return numbered(
        ended(tokenizer.encode(fields.required(field))), null, () -> words.hash(splitSeed));
  }

  private @Nullable Sentence ofCompletion(Fields fields, RowBlockBuilder block) throws Rejection {
    if (fields.json("prompt") == null && fields.json("completion") == null) {
      return null;
    }
    Conversation conversation = Conversation.ofCompletion(fields);
    if (conversation != null) {
      return ofConversation(conversation);
    }
    String prompt = possiblyEmpty("prompt", fields);
    String completion = possiblyEmpty("completion", fields);
    Tokenizer tokenizer = text.tokenizer();
    if (tokenizer == null) {
      words.splitAtWhiteSpace(prompt);
      int first = trainsOnAll() ? -1 : words.size();
      words.splitAtWhiteSpace(prompt + " " + completion);
      return ofWords("completion", text.endToken(), first, block);
    }
    String whole = prompt + completion;
    if (whole.isBlank()) {
      return Sentence.BLANK;
    }
    // The two are tokenized as one text, as the model will see them. A token that spans the border
    // holds a part of the completion, and so is trained on.
    Tokenizer.Encoding encoding = tokenizer.encodeWithOffsets(whole, true);
    int first = 0;
    while (first < encoding.ids().length
        && encoding.ends()[first] <= prompt.length()
        && encoding.starts()[first] < Math.max(1, prompt.length())) {
      first++;
    }
    long[] ids = ended(encoding.ids());
    return numbered(
        ids,
        trainsOnAll() ? null : LabelCodes.from(first, ids.length),
        () -> hashOfWords(prompt + " " + completion));
  }

  private @Nullable Sentence ofConversation(@Nullable Conversation conversation) throws Rejection {
    if (conversation == null) {
      return null;
    } else if (conversation.messages().isEmpty()) {
      return Sentence.BLANK;
    }
    ChatTemplate.Chat chat = text.chatTemplates().render(conversation);
    // The template has written all special tokens itself.
    Tokenizer.Encoding encoding =
        requireNonNull(text.tokenizer()).encodeWithOffsets(chat.text(), false);
    List<Template.Span> answers = chat.answers();
    return numbered(
        encoding.ids(),
        answers == null ? null : labelsOf(encoding, answers),
        () -> hashOfWords(conversation.content()));
  }

  /** Labels each token that holds any part of an answer. */
  private static long[] labelsOf(Tokenizer.Encoding encoding, List<Template.Span> answers) {
    long[] codes = new long[encoding.ids().length];
    int token = 0;
    for (Template.Span answer : answers) {
      for (; token < codes.length && encoding.starts()[token] < answer.end(); token++) {
        boolean overlaps = encoding.ends()[token] > answer.start();
        codes[token] = overlaps ? LabelCodes.OWN_TOKEN : LabelCodes.IGNORED;
      }
    }
    return codes;
  }

  private static String possiblyEmpty(String field, Fields fields) throws Rejection {
    if (fields.json(field) == null) {
      throw fields.missing(field);
    }
    return requireNonNullElse(fields.text(field), "");
  }

  private boolean trainsOnAll() {
    return text.trainOn() == TextSettings.TrainOn.ALL;
  }

  private long hashOfWords(String content) {
    words.splitAtWhiteSpace(content);
    return words.hash(splitSeed);
  }

  /** Appends the end token, unless the text or the tokenizer has put it there. */
  private long[] ended(long[] ids) {
    TextSettings.EndToken end = text.endToken();
    if (end == null || ids.length == 0) {
      return ids;
    }
    for (int i = ids.length - Math.max(1, closing(ids)); i < ids.length; i++) {
      if (ids[i] == end.id()) {
        return ids;
      }
    }
    long[] longer = Arrays.copyOf(ids, ids.length + 1);
    longer[ids.length] = end.id();
    return longer;
  }

  private int closing(long[] ids) {
    int count = 0;
    while (count < ids.length && text.specialIds().contains(ids[ids.length - 1 - count])) {
      count++;
    }
    return count;
  }

  private Sentence numbered(long[] ids, long @Nullable [] labels, LongSupplier splitHash) {
    return new Sentence(ids.length, true, i -> ids[i], labels, closing(ids), splitHash);
  }

  /**
   * Makes a sentence of {@link #words}.
   *
   * @param firstLabel the first word to train on; -1 for a sentence without labels of its own
   */
  private Sentence ofWords(
      String field, TextSettings.@Nullable EndToken end, int firstLabel, RowBlockBuilder block)
      throws Rejection {
    words.checkLengths(field);
    int own = words.size();
    if (end != null && own > 0) {
      words.endWith(end.text().getBytes(UTF_8));
    }
    TextSettings.EndToken closing = text.endToken();
    boolean endsInEndToken = closing != null && words.endsWith(closing.text().getBytes(UTF_8));
    return new Sentence(
        words.size(),
        false,
        i -> words.addAsKey(i, block),
        firstLabel < 0 ? null : LabelCodes.from(firstLabel, words.size()),
        endsInEndToken ? 1 : 0,
        () -> words.hash(splitSeed, own));
  }
}
