package io.batchmill.text;

import com.fasterxml.jackson.databind.JsonNode;
import io.batchmill.input.Rejection;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Tokenizes a text word by word, and remembers the words. That gives the same ids only if no token
 * can reach over the start of a word, which {@link #suits} checks. The library takes microseconds
 * for a word even if it has seen it before.
 */
final class WordCachingTokenizer implements Tokenizer {
  private static final long serialVersionUID = 1L;
  private static final int MAX_WORDS = 1 << 16;
  private static final int MAX_WORD_LENGTH = 32;

  /** The pattern of Llama 3, and with single digits that of Qwen. */
  private static final String PATTERN =
      "(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\\r\\n\\p{L}\\p{N}]?\\p{L}+|\\p{N}{1,3}| ?[^\\s\\p{L}\\p{N}]+[\\r\\n]*|\\s*[\\r\\n]+|\\s+(?!\\S)|\\s+";

  private final Tokenizer library;

  // The special tokens that the library puts before and after every text.
  private final long[] opening;
  private final long[] closing;

  /** The id, start and end of each token of a word. */
  private transient @Nullable Map<String, int[]> words;

  WordCachingTokenizer(Tokenizer library) throws Rejection {
    this.library = library;
    Encoding sample = library.encodeWithOffsets("a", true);
    opening = emptyTokensAt(0, sample);
    closing = emptyTokensAt(1, sample);
  }

  private static long[] emptyTokensAt(int place, Encoding sample) {
    return IntStream.range(0, sample.ids().length)
        .filter(i -> sample.starts()[i] == place && sample.ends()[i] == place)
        .mapToLong(i -> sample.ids()[i])
        .toArray();
  }

  /** Whether a {@code tokenizer.json} always starts a new token at a space that follows a word. */
  static boolean suits(JsonNode definition) {
    JsonNode normalizer = definition.path("normalizer");
    JsonNode splitter = definition.path("pre_tokenizer");
    List<JsonNode> steps =
        splitter.has("pretokenizers")
            ? splitter.path("pretokenizers").valueStream().toList()
            : List.of(splitter);
    return (!normalizer.isObject() || hasType(normalizer, "NFC"))
        && steps.stream().anyMatch(WordCachingTokenizer::splitsAtSpaces)
        && IntStream.range(0, steps.size())
            .allMatch(i -> isKnown(steps.get(i), i == steps.size() - 1))
        && definition.path("model").path("vocab").has("a")
        && definition
            .path("added_tokens")
            .valueStream()
            .noneMatch(
                token ->
                    token.path("rstrip").asBoolean()
                        || token.path("content").asText().stripLeading().contains(" "));
  }

  private static boolean isKnown(JsonNode step, boolean isLast) {
    return hasType(step, "ByteLevel")
        ? isLast && !step.path("add_prefix_space").asBoolean(true)
        : hasType(step, "Digits") || splitsAtSpaces(step);
  }

  private static boolean splitsAtSpaces(JsonNode step) {
    if (hasType(step, "ByteLevel")) {
      return step.path("use_regex").asBoolean(true);
    }
    String pattern = step.path("pattern").path("Regex").asText();
    return hasType(step, "Split")
        && step.path("behavior").asText().equals("Isolated")
        && !step.path("invert").asBoolean()
        && (pattern.equals(PATTERN) || pattern.equals(PATTERN.replace("{1,3}", "")));
  }

  private static boolean hasType(JsonNode step, String type) {
    return step.path("type").asText().equals(type);
  }

  @Override
  public long[] encode(String text) throws Rejection {
    return encodeWithOffsets(text, true).ids();
  }

  @Override
  public synchronized Encoding encodeWithOffsets(String text, boolean addSpecialTokens)
      throws Rejection {
    int expected = text.length() / 3 + 8;
    Builder tokens =
        new Builder(
            new LongArrayList(expected), new IntArrayList(expected), new IntArrayList(expected));
    for (int i = 0; addSpecialTokens && i < opening.length; i++) {
      tokens.add(opening[i], 0, 0);
    }
    for (int start = 0; start < text.length(); ) {
      int end = endOfWord(text, start);
      int[] word = tokensOf(text.substring(start, end));
      for (int i = 0; i < word.length; i += 3) {
        tokens.add(word[i], start + word[i + 1], start + word[i + 2]);
      }
      start = end;
    }
    for (int i = 0; addSpecialTokens && i < closing.length; i++) {
      tokens.add(closing[i], text.length(), text.length());
    }
    return new Encoding(
        tokens.ids.toLongArray(), tokens.starts.toIntArray(), tokens.ends.toIntArray());
  }

  private record Builder(LongArrayList ids, IntArrayList starts, IntArrayList ends) {
    void add(long id, int start, int end) {
      ids.add(id);
      starts.add(start);
      ends.add(end);
    }
  }

  /** A word starts with the white space before it, and ends before a space. */
  private static int endOfWord(String text, int start) {
    int space = text.indexOf(' ', start + 1);
    while (space >= 0 && mayBeWhiteSpace(text.charAt(space - 1))) {
      space = text.indexOf(' ', space + 1);
    }
    return space < 0 ? text.length() : space;
  }

  private static boolean mayBeWhiteSpace(char c) {
    return c <= ' ' || (c >= 0x85 && (c == 0x85 || c == 0x180E || Character.isSpaceChar(c)));
  }

  private int[] tokensOf(String word) throws Rejection {
    if (words == null || words.size() == MAX_WORDS) {
      words = new HashMap<>();
    }
    int[] tokens = words.get(word);
    if (tokens == null) {
      Encoding encoding = library.encodeWithOffsets(word, false);
      tokens = new int[3 * encoding.ids().length];
      for (int i = 0; i < encoding.ids().length; i++) {
        tokens[3 * i] = (int) encoding.ids()[i];
        tokens[3 * i + 1] = encoding.starts()[i];
        tokens[3 * i + 2] = encoding.ends()[i];
      }
      if (word.length() <= MAX_WORD_LENGTH) {
        words.put(word, tokens);
      }
    }
    return tokens;
  }
}
