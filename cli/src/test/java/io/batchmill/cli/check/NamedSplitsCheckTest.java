package io.batchmill.cli.check;

import static org.assertj.core.api.Assertions.assertThat;

import io.batchmill.cli.Call;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NamedSplitsCheckTest {
  private static final String ROWS =
      "src,dst,text,label,group,split\n1,2,a b,x,g,train\n1,2,a b,x,g,train\n3,4,c d,x,h,val\n";

  @TempDir Path folder;

  private String check(String kind, String format, String rows) throws IOException {
    Files.writeString(folder.resolve("rows.csv"), rows);
    String job =
        "feeds: {f: {kind: %s, input: {file: rows.csv, format: %s}, output: {dir: out}, splits: [train, val]}}";
    Call call =
        Call.of(
            "check", Files.writeString(folder.resolve("job.yaml"), job.formatted(kind, format)));
    return call.out() + call.err();
  }

  @ParameterizedTest
  @CsvSource({
    "graph, the pair of '2' and '1'",
    "text, a sentence of 2 tokens",
    "labelled, the group 'g'"
  })
  void warnsOfWhatIsInTwoSplits(String kind, String what) throws IOException {
    assertThat(check(kind, "table", ROWS))
        .contains("split from", "0 problems")
        .doesNotContain("in both");
    assertThat(check(kind, "table", ROWS + "2,1,a  b,y,g,val\n"))
        .contains(what + " is in both train and val");
  }

  @Test
  void aGraphsTableHasAHeaderThatNeedsNoSplitForDeletes() throws IOException {
    assertThat(check("graph", "table", "1,2,split\n3,4,train\n")).contains("split from 'split'");
    assertThat(check("graph", "table", "src,dst,op\n1,2,delete\n")).contains("0 problems");
  }

  @Test
  void refusesAnInputThatCannotNameASplit() throws IOException {
    assertThat(check("text", "text", ROWS)).contains("input.format: ", "no field split");
    assertThat(check("graph", "table", "src,dst\n1,2\n")).contains("'split'", "1 problem");
  }
}
