package io.batchmill.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NumbersTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "007|7",
        "+7|7",
        "12.0|12",
        "12,0|12",
        "1.63e+02|163",
        "1e+05|100000",
        "1,234,567|1234567",
        "-9223372036854775808|-9223372036854775808",
        "9007199254740993.0|9007199254740993"
      })
  void integers(String text, long value) throws Rejection {
    assertThat(Numbers.integer("id", text)).isEqualTo(value);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "-", "1.5", "9223372036854775808", "1L", "0x10", "1e9999", "1.23457E+15"})
  void notIntegers(String text) {
    assertThatThrownBy(() -> Numbers.integer("id", text)).hasMessageStartingWith("'id' is");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "-0.5|-0.5",
        ".5|0.5",
        "0,125|0.125",
        "1.234|1.234",
        "1.234,5|1234.5",
        "1,234.5|1234.5",
        "1 234,5|1234.5",
        "−2E-1|-0.2",
        "NAN|NaN",
        "-Inf|-Infinity"
      })
  void reals(String text, Float value) throws Rejection {
    assertThat(Float.valueOf(Numbers.real("weight", text))).isEqualTo(value);
  }

  @ParameterizedTest
  @ValueSource(strings = {"1f", "1d", "0x1p3", "1,234", "1,2,3", "1e39", "."})
  void notReals(String text) {
    assertThatThrownBy(() -> Numbers.real("weight", text)).hasMessageStartingWith("'weight' is");
  }

  @Test
  void realsRoundAsInTheJdkAtAndAroundHalfwayPoints() throws Rejection {
    Random random = new Random(1);
    for (int i = 0; i < 5_000; i++) {
      float below = Float.intBitsToFloat(random.nextInt(Float.floatToIntBits(Float.MAX_VALUE)));
      double halfway = ((double) below + Math.nextUp(below)) / 2;
      for (String text :
          new String[] {
            "" + halfway, "" + Math.nextUp(halfway), new BigDecimal(halfway).toString()
          }) {
        assertThat(Numbers.real("weight", text)).as(text).isEqualTo(Float.parseFloat(text));
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"2.0, true", "-2.00, true", "1.5e+06, true", "2, false", "2.05, false", "a.0, false"})
  void integersSavedAsFloatsAreRecognizedInTextAndKeys(String text, boolean expected) {
    assertThat(Numbers.isIntegerAsFloat(text)).isEqualTo(expected);
    assertThat(Numbers.isIntegerAsFloat(text.getBytes(UTF_8))).isEqualTo(expected);
  }
}
