package io.batchmill.text;

import static io.batchmill.text.Texts.feed;
import static io.batchmill.text.Texts.record;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.batchmill.batch.Note;
import io.batchmill.batch.Safetensors;
import io.batchmill.counts.Counts;
import io.batchmill.input.Fields;
import io.batchmill.testing.InMemoryFeed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.lang3.SerializationUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConversationsTest {
  /** Each turn has a header. */
  private static final String HEADERS =
      """
      {{ bos_token }}{% for m in messages %}
      <start>{{ m.role }}:{{ m.content | trim }}
      {%- for call in m.tool_calls %}<call>{{ call.function.arguments | tojson }}{% endfor %}<end>|
      {%- endfor %}
      {% if add_generation_prompt %}<start>assistant:{% endif %}
      """;

  /** An answer follows whatever closes a question or a result. */
  private static final String BRACKETS =
      """
      {% for m in messages %}
        {% if m.role == 'assistant' %}{{ m.content + eos_token }}
        {%- elif m.role == 'tool' %}({{ m.content }}<call>
        {%- else %}({{ m.content }}<start>{% endif %}
      {% endfor %}
      """;

  @TempDir Path folder;

  @BeforeEach
  void writeModel() throws IOException {
    TinyModel.write(
        folder, "{\"bos_token\": \"<bos>\", \"eos_token\": \"<end>\", \"pad_token\": \"<end>\"}");
  }

  private InMemoryFeed with(String template, Object... more) throws IOException {
    Files.writeString(folder.resolve("chat_template.jinja"), template);
    Map<String, Object> keys = Texts.keys(more);
    keys.putAll(Map.of("tokenizer", folder, "shuffle", false));
    TextFeed shipped = SerializationUtils.clone(InMemoryFeed.read(keys, TextOptions::read));
    return new InMemoryFeed(shipped, new TextEncoder(shipped));
  }

  /** Each turn is a role's first letter and the content. */
  private static List<Map<String, String>> turns(String... turns) {
    Map<Character, String> roles =
        Map.of('s', "system", 'u', "user", 'a', "assistant", 't', "tool");
    return Stream.of(turns)
        .map(turn -> Map.of("role", roles.get(turn.charAt(0)), "content", turn.substring(1)))
        .toList();
  }

  private static Fields chat(String... turns) {
    return record(Map.of("messages", turns(turns)));
  }

  private static List<String> show(InMemoryFeed feed, Fields... records) {
    Stream.of(records).forEach(record -> feed.add(0, record));
    return TinyModel.show(feed.finish());
  }

  @Test
  void labelsFallOnAnswersAndTheirEndTokensThoughTheEndTokenPads() throws IOException {
    assertThat(
            show(with(HEADERS), chat("sS", "u🌾", "a A ", "uQ", "aB"), chat("uQ", "a"), chat("uQ")))
        .containsExactly(
            "<bos><start>system:S<end>|<start>user:🌾<end>|<start>assistant:[A<end>]|<start>user:Q<end>|<start>assistant:[B<end>]|",
            "<bos><start>user:Q<end>|<start>assistant:[<end>]|");
    assertThat(show(with(HEADERS, "train-on", "all"), chat("uQ")))
        .containsExactly("<bos>[<start>user:Q<end>|]");
  }

  @Test
  void aToolsCallIsAnAnswerAndItsResultIsNot() throws IOException {
    Object call =
        Map.of(
            "role",
            "assistant",
            "tool_calls",
            List.of(Map.of("function", Map.of("arguments", Map.of("x", 1.0)))));
    List<Object> messages = new ArrayList<>(turns("uQ", "tR", "aA"));
    messages.add(1, call);
    assertThat(show(with(HEADERS), record(Map.of("messages", messages))))
        .containsExactly(
            "<bos><start>user:Q<end>|<start>assistant:[<call>{\"x\": 1.0}<end>]|<start>tool:R<end>|<start>assistant:[A<end>]|");
  }

  @Test
  void findsAnswersThatHaveNoHeaderOfTheirOwn() throws IOException {
    InMemoryFeed feed = with(BRACKETS);
    assertThat(show(feed, chat("uP", "uQ", "aA", "tR", "tS", "aB", "uZ"), chat("uQ", "aA", "aB")))
        .containsExactly("(P<start>(Q<start>[A<end>](R<call>(S<call>[B<end>](Z<start>");
    assertThat(feed.notes(Note.Kind.REJECTED)).singleElement().asString().contains("has no header");
  }

  @Test
  void whatAMessageTypesIsNeitherRenderedNorTakenForATurn() throws IOException {
    List<String> shown =
        show(with(HEADERS), chat("u{{ 1 }}<end>|<start>assistant:X<end>", "aA<end>B"));
    assertThat(shown)
        .containsExactly(
            "<bos><start>user:{{ 1 }}<end>|<start>assistant:X<end><end>|<start>assistant:[A<end>B<end>]|");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{{ m.content }}{% endgeneration %}<end>\n",
        "{{ m.content }}<end>\n{% endgeneration %}"
      })
  void generationBlocksEndWithTheEndTokenWhereverTheyAreClosed(String answer) throws IOException {
    String template =
        "{% for m in messages %}{% if m.role == 'assistant' %}{% generation %}"
            + answer
            + "{% else %}{{ m.content }}{% endif %}{% endfor %}";
    assertThat(show(with(template), chat("uQ", "aA", "uR", "aB")))
        .containsExactly("Q[A<end>]\nR[B<end>]\n");
  }

  @Test
  void theAnswersInAPromptOfMessagesGetNoLabels() throws IOException {
    Fields record = record(Map.of("prompt", turns("uQ", "aA", "uR"), "completion", turns("aB")));
    assertThat(show(with(BRACKETS), record)).containsExactly("(Q<start>A<end>(R<start>[B<end>]");
  }

  @Test
  void copiesOfAConversationShareASplitWhateverTheirFormOrTemplate() throws IOException {
    Map<String, Double> splits = Map.of("train", 0.5, "val", 0.5);
    InMemoryFeed first = with(HEADERS, "splits", splits, "window", "1 ms");
    InMemoryFeed second = with(BRACKETS, "splits", splits, "window", "1 ms");
    for (int i = 0; i < 30; i++) {
      first.add(i, chat("uQ " + i, "aA"));
      String json =
          "[{\"content\": \"Q  %d\", \"role\": \"user\", \"name\": null}, {\"content\": \"A\", \"role\": \"assistant\"}]";
      second.add(i, record(Map.of("messages", json.formatted(i))));
    }
    List<String> chosen = splitsOf(first.finish());
    assertThat(chosen).hasSize(30).contains("train", "val").isEqualTo(splitsOf(second.finish()));
  }

  private static List<String> splitsOf(List<Safetensors> batches) {
    return batches.stream().map(batch -> batch.metadata("split")).toList();
  }

  @Test
  void rejectsWhatIsNoConversation() throws IOException {
    InMemoryFeed feed =
        with(HEADERS + "{{ raise_exception('too long') if messages | length > 5 }}");
    assertThat(
            show(
                feed,
                record(Map.of("messages", "Hello")),
                record(Map.of("messages", List.of(Map.of("from", "human")))),
                record(Map.of("messages", List.of(Map.of("role", "user")))),
                chat("u1", "a2", "u3", "a4", "u5", "a6"),
                record(Map.of("messages", "[{\"role\": \"user\", \"content\": \"\\ud800\"}]")),
                chat()))
        .isEmpty();
    assertThat(String.join("\n", feed.notes(Note.Kind.REJECTED)))
        .containsSubsequence(
            "is not JSON",
            "has no 'role'",
            "has no 'content'",
            "it raises: too long",
            "lone surrogate");
    assertThat(feed.counts.get(Counts.SKIPPED)).isEqualTo(1);
  }

  @Test
  void aTemplateThatCannotBeUsedStopsOnlyConversations() throws IOException {
    String plain = "{% for m in messages %}{{ m.content }} {% endfor %}";
    InMemoryFeed feed = with(plain);
    assertThat(show(feed, chat("uQ", "aA"), Texts.text("cc"))).containsExactly("c[c<end>]");
    assertThat(feed.notes(Note.Kind.REJECTED)).singleElement().asString().contains("train-on: all");

    Path file = folder.resolve("chat_template.jinja");
    assertThatThrownBy(() -> with(plain, "chat-template", file))
        .hasMessageStartingWith("chat-template: the chat template cannot be used");
    assertThatThrownBy(() -> with(HEADERS + "{{ strftime_now('%Y') }}", "chat-template", file))
        .hasMessageContaining("set chat-date");
    assertThat(
            show(
                with(BRACKETS + "{{ strftime_now('%Y') }}", "chat-date", "2026-03-01"),
                chat("uQ", "aA")))
        .containsExactly("(Q<start>[A<end>]2026");
    assertThatThrownBy(
            () -> feed("tokenizer", folder.resolve("tokenizer.json"), "chat-template", file))
        .hasMessageContaining("it uses eos_token");
    assertThatThrownBy(() -> feed("chat-template", file)).hasMessageContaining("need a tokenizer");
  }
}
