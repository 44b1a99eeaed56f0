package io.batchmill.text;

import io.batchmill.chat.ChatTemplate;
import io.batchmill.chat.ChatTokens;
import io.batchmill.chat.Conversation;
import io.batchmill.input.Rejection;
import io.batchmill.jinja.TemplateException;
import io.batchmill.options.OptionReader;
import java.io.Serializable;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The chat templates of a text feed. A model's folder may have a template that cannot be used, and
 * that must not stop a feed of plain text, so only conversations are then rejected.
 *
 * @param byName {@code default}, and {@code tool_use} if the model has one for records with tools
 * @param problem why a template is not there
 */
public record ChatTemplates(Map<String, ChatTemplate> byName, String problem)
    implements Serializable {
  private static final Logger log = LoggerFactory.getLogger(ChatTemplates.class);
  private static final String KEY = "chat-template";
  private static final String DEFAULT = "default";
  private static final String TOOL_USE = "tool_use";

  /**
   * Reads the keys of chat templates.
   *
   * @param needed whether the feed reads only conversations
   */
  static ChatTemplates read(
      OptionReader feed,
      Path folder,
      VocabularyOptions vocabulary,
      boolean findsAnswers,
      boolean needed) {
    feed.describe(KEY, "A Jinja file", "The model's");
    LocalDate today = date(feed);
    boolean given = feed.has(KEY);
    Map<String, String> sources =
        given
            ? Map.of(
                DEFAULT,
                OptionFiles.load(feed, KEY, folder, "chat_template.jinja", OptionFiles::text))
            : vocabulary.model().chatTemplates();
    TokenizerFile file = vocabulary.file();
    Map<String, ChatTemplate> templates = new TreeMap<>();
    String problem = "";
    if (file == null || !sources.containsKey(DEFAULT)) {
      problem =
          "conversations need a tokenizer and a chat template; set tokenizer to a chat model's folder"
              + (given ? "" : ", or also set chat-template");
    } else {
      try {
        for (String name : List.of(DEFAULT, TOOL_USE)) {
          String source = sources.get(name);
          if (source != null) {
            templates.put(
                name,
                new ChatTemplate(source, tokens(source, vocabulary, file), today, findsAnswers));
          }
        }
      } catch (TemplateException e) {
        problem = "the chat template cannot be used: " + e.getMessage();
        if (!given && !needed) {
          log.warn("Conversations will be rejected, because {}", problem);
        }
      }
    }
    if ((given || needed) && !templates.containsKey(DEFAULT)) {
      throw feed.error(given ? KEY : "tokenizer", problem);
    } else if (sources.containsKey(TOOL_USE) && !templates.containsKey(TOOL_USE)) {
      return new ChatTemplates(templates, problem);
    }
    templates.computeIfAbsent(TOOL_USE, unused -> templates.get(DEFAULT));
    return new ChatTemplates(templates, problem);
  }

  private static @Nullable LocalDate date(OptionReader feed) {
    feed.describe("chat-date", "A date", "");
    try {
      return feed.text("chat-date").map(LocalDate::parse).orElse(null);
    } catch (DateTimeParseException e) {
      throw feed.error("chat-date", "must be a date such as 2026-03-01");
    }
  }

  private static ChatTokens tokens(
      String source, VocabularyOptions vocabulary, TokenizerFile file) {
    Map<String, String> special = new TreeMap<>(vocabulary.model().specialTokens());
    TextSettings.EndToken end = vocabulary.endToken();
    if (end != null) {
      special.putIfAbsent("eos_token", end.text());
    }
    for (String role : List.of("bos_token", "eos_token")) {
      if (vocabulary.model().specialTokens().isEmpty()
          && source.contains(role)
          && !special.containsKey(role)) {
        throw new TemplateException(
            "it uses "
                + role
                + ", which a tokenizer.json does not name; set tokenizer to a folder that also has tokenizer_config.json");
      }
    }
    Set<String> stops = new TreeSet<>(vocabulary.model().stopTokens());
    Optional.ofNullable(special.get("eos_token")).ifPresent(stops::add);
    stops.removeIf(String::isBlank);
    return new ChatTokens(special, stops, file.addedTokens());
  }

  public ChatTemplate.Chat render(Conversation conversation) throws Rejection {
    ChatTemplate template = byName.get(conversation.tools().isNull() ? DEFAULT : TOOL_USE);
    if (template == null) {
      throw new Rejection(problem);
    }
    return template.render(conversation);
  }
}
