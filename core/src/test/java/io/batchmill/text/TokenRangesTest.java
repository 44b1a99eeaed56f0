package io.batchmill.text;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class TokenRangesTest {
  /** White space, its neighbours in ASCII, and characters whose bytes end in the same bits. */
  private static final String CHARACTERS =
      "  \t\n\013\f\r\b\016\037!\177abcd\u00a0\u00c9\u0089\u2003";

  @Test
  void splitsAsARegularExpressionDoes() {
    Random random = new Random(1);
    TokenRanges actual = new TokenRanges();
    TokenRanges expected = new TokenRanges();
    for (int turn = 0; turn < 3000; turn++) {
      StringBuilder line = new StringBuilder();
      int choices = turn % 2 == 0 ? CHARACTERS.length() : CHARACTERS.indexOf('d');
      random.ints(random.nextInt(200), 0, choices).forEach(i -> line.append(CHARACTERS.charAt(i)));
      List<String> words =
          Arrays.stream(line.toString().split("\\p{IsWhite_Space}"))
              .filter(word -> !word.isEmpty())
              .toList();
      actual.splitAtWhiteSpace(line.toString());
      expected.set(words);
      assertThat(actual.size()).isEqualTo(words.size());
      assertThat(actual.hash(7)).isEqualTo(expected.hash(7));
    }
  }
}
