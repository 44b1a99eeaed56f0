package io.batchmill.formats.avro;

import io.batchmill.input.Rejection;
import java.util.List;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;

/** Parses Avro schemas. */
final class Schemas {
  private Schemas() {}

  /**
   * Returns the last schema, which may use the types of those before it. Names and defaults are not
   * validated, since other languages' writers accept more than Java's, and decoding needs neither.
   */
  static Schema parse(List<String> texts) throws Rejection {
    Schema.Parser parser =
        new Schema.Parser(NameValidator.NO_VALIDATION).setValidateDefaults(false);
    try {
      texts.subList(0, texts.size() - 1).forEach(parser::parse);
      Schema schema = parser.parse(texts.get(texts.size() - 1));
      // Building the decoders finds what else is wrong with it.
      new ValueDecoders().of(schema);
      return schema;
    } catch (RuntimeException e) {
      throw new Rejection(
          "no valid Avro schema: " + String.valueOf(e.getMessage()).lines().findFirst().orElse(""));
    }
  }
}
