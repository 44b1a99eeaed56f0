package io.batchmill.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.batchmill.formats.parser.RecordFormat;
import io.batchmill.formats.parser.RecordParser;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import io.batchmill.input.Warning;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Converts a topic's records from another character set to UTF-8 before they are parsed. */
record TranscodedFormat(RecordFormat format, String charset) implements RecordFormat {
  @Override
  public RecordParser newParser(String state) {
    RecordParser parser = format.newParser(state);
    CharsetDecoder decoder = Charset.forName(charset).newDecoder();
    return new RecordParser() {
      @Override
      public @Nullable Fields parse(byte[] record) throws Rejection {
        try {
          return parser.parse(decoder.decode(ByteBuffer.wrap(record)).toString().getBytes(UTF_8));
        } catch (CharacterCodingException e) {
          throw new Rejection("not valid " + charset + "; check input.encoding");
        }
      }

      @Override
      public List<Warning> takeWarnings() {
        return parser.takeWarnings();
      }

      @Override
      public String state() {
        return parser.state();
      }
    };
  }
}
