package io.batchmill.formats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.batchmill.formats.file.LocalStorage;
import io.batchmill.formats.file.ReadingRules;
import io.batchmill.formats.parser.FileRecords;
import io.batchmill.formats.parser.NotReadyException;
import io.batchmill.formats.parser.RecordFormat;
import io.batchmill.formats.parser.RecordParser;
import io.batchmill.input.FieldNames;
import io.batchmill.input.Fields;
import io.batchmill.input.Rejection;
import io.batchmill.options.OptionReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.apache.commons.lang3.SerializationUtils;
import org.yaml.snakeyaml.Yaml;

/** Reads records as a feed would, and describes each outcome in a line. */
public record TestInput(RecordFormat format, FieldNames names) {
  public static final FieldNames GRAPH =
      new FieldNames(
          List.of("src", "dst", "relation", "op", "weight", "time", "id"), List.of("src", "dst"));
  public static final FieldNames TEXT =
      new FieldNames(List.of("text", "tokens", "input_ids", "time"), List.of("text"));
  public static final FieldNames LABELLED =
      new FieldNames(List.of("label", "features", "id", "group", "payload", "time"), List.of());

  public static TestInput of(FieldNames names, String settings) {
    OptionReader input = options(settings);
    RecordFormat format = Formats.forTopic(input, Path.of(""), traits(names));
    input.rejectUnknownKeys();
    // Flink ships formats to its workers.
    return new TestInput(SerializationUtils.clone(format), names);
  }

  private static OptionReader options(String settings) {
    return new OptionReader(new Yaml().<Map<?, ?>>load("{" + settings + "}"));
  }

  private static Formats.FeedTraits traits(FieldNames names) {
    return new Formats.FeedTraits(names, names.equals(TEXT), false);
  }

  private static FileFormat fileFormat(FieldNames names, String settings, Path file) {
    OptionReader input = options("file: '" + file + "', " + settings);
    FileFormat format = new FileFormat(input, new LocalStorage(""), traits(names));
    input.rejectUnknownKeys();
    return SerializationUtils.clone(format);
  }

  public static FileRecords open(FieldNames names, String settings, Path file, ReadingRules rules)
      throws IOException {
    return fileFormat(names, settings, file).open(file.toString(), rules);
  }

  /** Returns a file that another library wrote, by the script beside it. */
  public static Path written(String name) {
    return Path.of("src/test/resources/written", name).toAbsolutePath();
  }

  /** Returns the values of one field in a file, with "" for none. */
  public static List<String> column(String field, String place, Path file) throws IOException {
    FieldNames names = new FieldNames(List.of(field), List.of());
    return withoutLines(file(names, "fields: {" + field + ": " + place + "}", file)).stream()
        .map(row -> row.replaceFirst("^" + field + "=", ""))
        .toList();
  }

  /** Waits until the parser can take the record. */
  public static RecordParser prepared(RecordParser parser, byte[] record) {
    while (true) {
      try {
        parser.prepare(record);
        return parser;
      } catch (NotReadyException e) {
        // Each attempt waits a little.
      }
    }
  }

  public static List<String> file(FieldNames names, String settings, Path file) throws IOException {
    return file(names, settings, file, ReadingRules.LATEST);
  }

  /** Returns each row as "line: fields", and each warning; skipped records are left out. */
  public static List<String> file(FieldNames names, String settings, Path file, ReadingRules rules)
      throws IOException {
    FileFormat format = fileFormat(names, settings, file);
    List<String> rows = new ArrayList<>();
    for (String path : format.files().paths()) {
      rows.addAll(rows(names, format.open(path, rules)));
    }
    return rows;
  }

  private static List<String> rows(FieldNames names, FileRecords records) throws IOException {
    List<String> rows = new ArrayList<>();
    try (records) {
      while (records.next()) {
        try {
          rows(names, records.fields()).forEach(row -> rows.add(records.line() + ": " + row));
        } catch (Rejection e) {
          rows.add(records.line() + ": rejected: " + e.reason());
        }
        records
            .takeWarnings()
            .forEach(each -> rows.add(records.line() + ": warning: " + each.text()));
      }
    }
    return rows;
  }

  public static List<String> withoutLines(List<String> rows) {
    return rows.stream().map(row -> row.substring(row.indexOf(' ') + 1)).toList();
  }

  public List<String> topic(String... records) {
    return topic(Arrays.stream(records).map(record -> record.getBytes(UTF_8)).toList());
  }

  /** Also checks that a restart before every record changes nothing. */
  public List<String> topic(List<byte[]> records) {
    RecordParser uninterrupted = format.newParser("");
    String state = "";
    List<String> rows = new ArrayList<>();
    for (byte[] record : records) {
      RecordParser restarted = format.newParser(state);
      List<String> outcome = parse(uninterrupted, record);
      assertThat(parse(restarted, record)).isEqualTo(outcome);
      state = restarted.state();
      rows.addAll(outcome);
      uninterrupted.takeWarnings().forEach(warning -> rows.add("warning: " + warning.text()));
    }
    return rows;
  }

  private List<String> parse(RecordParser parser, byte[] record) {
    try {
      Fields fields = prepared(parser, record).parse(record);
      return fields == null ? List.of("skipped") : rows(names, fields);
    } catch (Rejection e) {
      return List.of("rejected: " + e.reason());
    }
  }

  private static List<String> rows(FieldNames names, Fields fields) {
    List<String> rows = new ArrayList<>();
    for (boolean more = fields != null; more; more = fields.nextRow()) {
      try {
        rows.add(row(names, fields));
      } catch (Rejection e) {
        rows.add("rejected: " + e.reason());
      }
    }
    return rows;
  }

  private static String row(FieldNames names, Fields fields) throws Rejection {
    StringJoiner row = new StringJoiner(" ");
    for (String field : names.all()) {
      Object value =
          switch (field) {
            case "src", "dst", "label" -> fields.required(field);
            case "features", "tokens", "input_ids" -> fields.list(field);
            case "payload" -> fields.json(field);
            default -> fields.text(field);
          };
      if (value != null) {
        row.add(field + "=" + value);
      }
    }
    return row.toString();
  }
}
