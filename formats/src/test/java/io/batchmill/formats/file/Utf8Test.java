package io.batchmill.formats.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.batchmill.input.Rejection;
import org.junit.jupiter.api.Test;

class Utf8Test {
  @Test
  void findsABadByteAtEveryPlace() throws Rejection {
    for (int length = 1; length < 20; length++) {
      String line = "\001\177".repeat(length).substring(length);
      assertThat(Utf8.line(line.getBytes(UTF_8))).isEqualTo(line);
      for (int at = 0; at < length; at++) {
        byte[] record = line.getBytes(UTF_8);
        record[at] = 0;
        assertThatThrownBy(() -> Utf8.check(record)).hasMessageContaining("NUL");
        record[at] = (byte) 0x80;
        assertThatThrownBy(() -> Utf8.check(record)).hasMessageContaining("at byte " + (at + 1));
      }
    }
  }
}
