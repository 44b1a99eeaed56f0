package io.batchmill.chat;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The messages of one record, and what else its template gets.
 *
 * @param promptMessages how many of the first messages are a prompt, whose answers get no labels
 * @param tools a list of JSON schemas, or JSON's null
 * @param options further variables of the template
 * @param size about the characters in the record
 */
public record Conversation(
    ArrayNode messages, int promptMessages, JsonNode tools, JsonNode options, int size) {
  public static final List<String> FIELDS = List.of("messages", "tools", "chat_template_kwargs");

  private static final List<String> REASONING =
      List.of("reasoning_content", "thinking", "reasoning");
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  /** Reads the field {@code messages}. Returns null if the record has none. */
  public static @Nullable Conversation ofMessages(Fields fields) throws Rejection {
    String json = fields.json("messages");
    return json == null ? null : of(messages("messages", json), 0, json.length(), fields);
  }

  /** Returns null unless {@code prompt} is a list, in which case {@code completion} must be one. */
  public static @Nullable Conversation ofCompletion(Fields fields) throws Rejection {
    String prompt = fields.json("prompt");
    String completion = fields.json("completion");
    if (prompt == null || completion == null || !prompt.startsWith("[")) {
      return null;
    }
    ArrayNode messages = messages("prompt", prompt);
    int promptMessages = messages.size();
    messages.addAll(messages("completion", completion));
    return of(messages, promptMessages, prompt.length() + completion.length(), fields);
  }

  /** Makes up a conversation to try a template on. */
  static Conversation of(String messages, String tools) {
    try {
      return new Conversation(
          messages("messages", messages), 0, parse("tools", tools), NullNode.getInstance(), 0);
    } catch (Rejection e) {
      throw new IllegalArgumentException(e.reason(), e);
    }
  }

  private static Conversation of(ArrayNode messages, int promptMessages, int size, Fields fields)
      throws Rejection {
    String toolsJson = Objects.requireNonNullElse(fields.json("tools"), "null");
    JsonNode tools = parse("tools", toolsJson);
    JsonNode options =
        parse(
            "chat_template_kwargs",
            Objects.requireNonNullElse(fields.json("chat_template_kwargs"), "null"));
    if (!tools.isNull() && !(tools.isArray() && tools.valueStream().allMatch(JsonNode::isObject))) {
      throw new Rejection("'tools' must be a list of JSON schemas");
    } else if (!options.isNull() && !options.isObject()) {
      throw new Rejection("'chat_template_kwargs' must be an object");
    }
    // Some templates would announce tools for an empty list.
    return new Conversation(
        messages,
        promptMessages,
        tools.isEmpty() ? NullNode.getInstance() : tools,
        options,
        size + toolsJson.length());
  }

  private static ArrayNode messages(String field, String json) throws Rejection {
    if (!(parse(field, json) instanceof ArrayNode messages)) {
      throw new Rejection(
          "'" + field + "' must be a list, such as [{\"role\": \"user\", \"content\": \"Hi\"}]");
    }
    for (int i = 0; i < messages.size(); i++) {
      if (!(messages.get(i) instanceof ObjectNode message) || !message.path("role").isTextual()) {
        throw new Rejection("message " + (i + 1) + " of '" + field + "' has no 'role'");
      }
      normalize(message);
      if (!message.has("content") && !message.has("tool_calls")) {
        throw new Rejection("message " + (i + 1) + " of '" + field + "' has no 'content'");
      }
    }
    return messages;
  }

  /** Transformers drops nulls, and gives reasoning under the names that templates look for. */
  private static void normalize(ObjectNode message) {
    message.removeNulls();
    REASONING.stream()
        .filter(message::has)
        .findFirst()
        .map(message::get)
        .ifPresent(
            reasoning -> {
              message.putIfAbsent("thinking", reasoning);
              message.set("reasoning_content", reasoning);
            });
  }

  /** Tables and some data sets hold JSON within a string. */
  private static JsonNode parse(String field, String json) throws Rejection {
    try {
      JsonNode value = JSON.readTree(json);
      if (!value.isTextual()) {
        return value;
      }
      JsonNode inner = JSON.readTree(value.textValue());
      // The formats reject these too, but do not look into JSON within a string.
      if (hasText(inner, text -> !UTF_8.newEncoder().canEncode(text))) {
        throw new Rejection("'" + field + "' holds a lone surrogate, which is not valid in UTF-8");
      }
      return inner.isMissingNode() ? NullNode.getInstance() : inner;
    } catch (JsonProcessingException e) {
      throw new Rejection(
          "'" + field + "' is a text that is not JSON; save it as a list or object");
    }
  }

  /** Whether any of its strings or keys passes a test. */
  boolean hasText(Predicate<String> test) {
    return hasText(messages, test) || hasText(tools, test) || hasText(options, test);
  }

  private static boolean hasText(JsonNode value, Predicate<String> test) {
    for (Map.Entry<String, JsonNode> entry : value.properties()) {
      if (test.test(entry.getKey())) {
        return true;
      }
    }
    for (JsonNode child : value) {
      if (hasText(child, test)) {
        return true;
      }
    }
    return value.isTextual() && test.test(value.textValue());
  }

  /** Counts the assistant's messages among the first ones. */
  int answersBefore(int end) {
    return (int) messages.valueStream().limit(end).filter(Conversation::isAnswer).count();
  }

  boolean hasUnaskedAnswer() {
    return IntStream.range(0, messages.size())
        .filter(i -> isAnswer(messages.get(i)))
        .mapToObj(i -> messages.path(i - 1).path("role").asText())
        .anyMatch(before -> !before.equals("user") && !before.equals("tool"));
  }

  private static boolean isAnswer(JsonNode message) {
    return message.path("role").asText().equals("assistant");
  }

  /**
   * The roles and what they say, which copies of a conversation share whatever their template,
   * their order of keys and their other keys.
   */
  public String content() {
    StringBuilder content = new StringBuilder();
    for (JsonNode message : messages) {
      List.of("role", "content", "tool_calls")
          .forEach(key -> appendValues(message.path(key), content));
    }
    return content.toString();
  }

  private static void appendValues(JsonNode value, StringBuilder out) {
    if (value.isObject()) {
      value
          .propertyStream()
          .filter(entry -> !entry.getKey().equals("id") && !entry.getKey().equals("type"))
          .sorted(Map.Entry.comparingByKey())
          .forEach(entry -> appendValues(entry.getValue(), out));
    } else if (value.isArray()) {
      value.forEach(element -> appendValues(element, out));
    } else if (!value.isNull()) {
      out.append(value.asText()).append(' ');
    }
  }
}
