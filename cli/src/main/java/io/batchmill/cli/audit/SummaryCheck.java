package io.batchmill.cli.audit;

import com.fasterxml.jackson.databind.JsonNode;
import io.batchmill.cli.audit.output.Fault;
import io.batchmill.cli.audit.output.Findings;
import io.batchmill.cli.readback.FeedOutput;
import io.batchmill.connectors.sink.OutputLocation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Checks that {@code summary.json} has the right counts. */
record SummaryCheck(JsonNode summary) {
  private static final String WHERE = "summary.json";

  /** Empty unless the output is the folder of a job that has ended. */
  static Optional<SummaryCheck> read(OutputLocation output) throws IOException {
    Optional<Path> file = output.summary().filter(Files::exists);
    if (file.isEmpty()) {
      return Optional.empty();
    }
    String text = Files.readString(file.get());
    return Optional.of(
        new SummaryCheck(FeedOutput.parseJson(text, e -> new Fault(WHERE, "it is no JSON"))));
  }

  /** The summary's value of one count, or of a sum such as "accepted + skipped". */
  long stated(String names) {
    return Stream.of(names.split(" \\+ ", -1)).mapToLong(name -> summary.path(name).asLong()).sum();
  }

  void check(Map<String, Long> expected, boolean allRead, Findings findings) {
    expected.forEach(
        (names, count) -> {
          if (stated(names) != count) {
            throw new Fault(WHERE, "%s is %d, and should be %d", names, stated(names), count);
          }
        });
    if (allRead) {
      findings.checked("summary.json: its counts agree");
    } else {
      findings.notChecked(
          "the record counts of summary.json, as the topic has more records than the job read");
    }
  }
}
