package io.batchmill.input;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TimestampUnitTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "2024-03-25T14:05:00Z",
        "2024-03-25T14:05:00.000999",
        "2024-03-25 14:05",
        "2024-03-25 16:05:00+02",
        "2024-03-25 09:05:00 -0500",
        "2024-03-25T19:35:00+05:30[Asia/Kolkata]",
        "2024-03-25 14:05:00 UTC",
        "20240325T140500Z",
        "2024/3/25 2:05 PM",
        "25.03.2024 14:05",
        "25/03/2024 14:05:00",
        "3/25/2024, 2:05:00 pm",
        "Mon, 25 Mar 2024 14:05:00 GMT",
        "25-MAR-2024 14:05",
        "March 25th, 2024 at 2:05 p.m.",
        "Mon Mar 25 14:05:00 +0000 2024",
        "1711375500",
        " 1711375500.0 ",
        "1.7113755E9"
      })
  void spellingsOfOneInstant(String text) throws Rejection {
    assertThat(TimestampUnit.S.parse(text))
        .isEqualTo(Instant.parse("2024-03-25T14:05:00Z").toEpochMilli());
  }

  @ParameterizedTest
  @CsvSource({
    "S, 1289241911.72836, 1289241911728",
    "S, 1.001, 1001",
    "S, -0.0001, -1",
    "MS, 1e-9999, 0",
    "D, 19807, 1711324800000",
    "D, 19807.5, 1711368000000",
    "D, -1, -86400000",
    "NS, 1711375500123999999, 1711375500123",
    "NS, -1, -1",
    "US, -1, -1",
    "US, 1711375500123999, 1711375500123",
    "US, 1970-01-02, 86400000",
    "MS, 1970-01-01 12:00:00.5 AM, 500"
  })
  void timesAreExactAndRoundDown(TimestampUnit unit, String text, long millis) throws Rejection {
    assertThat(unit.parse(text)).isEqualTo(millis);
  }

  @ParameterizedTest
  @CsvSource({
    "03/04/2024, the day or the month",
    "25/03/24, two-digit year",
    "2024-03-25 14:05 CST, zone name",
    "2023-02-29, no date or time that exists",
    "2024-03-25T14:05[Europe/Paris], neither a number nor a date",
    "0000-01-01, outside the years",
    "1711375500000, input.time-unit",
    "999999999999999999, input.time-unit",
    "-1e9999, input.time-unit",
    "nan, neither a number nor a date"
  })
  void badTimesNameTheCause(String text, String reason) {
    assertThatThrownBy(() -> TimestampUnit.S.parse(text))
        .isInstanceOf(Rejection.class)
        .hasMessageContaining(reason);
  }
}
