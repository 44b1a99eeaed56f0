package io.batchmill.formats.json;

import static io.batchmill.formats.TestInput.GRAPH;
import static io.batchmill.formats.TestInput.LABELLED;
import static org.assertj.core.api.Assertions.assertThat;

import io.batchmill.formats.TestInput;
import io.batchmill.input.FieldNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonFormatTest {
  private static List<String> read(FieldNames names, String settings, String... records) {
    return TestInput.of(names, settings)
        .topic(Arrays.stream(records).map(json -> json.replace('\'', '"')).toArray(String[]::new));
  }

  @Test
  void ordinaryVariantsGiveTheSameEdge() {
    assertThat(
            read(
                GRAPH,
                "",
                "{'src':1,'dst':2}",
                "\uFEFF{\n  'dst': '2',\n  'src': '1'\n}\r\n",
                "{'SRC':1,'Dst':2,'weight':null,'relation':''}",
                "{'Src':9,'src':1,'dst':2,'DST':9,'more':{'src':[8]}}"))
        .hasSize(4)
        .containsOnly("src=1 dst=2");
    assertThat(read(GRAPH, "fields: {src: 2, dst: 1}", "[2, 1, 0]")).containsExactly("src=1 dst=2");
    assertThat(read(GRAPH, "", "", " \n", "null")).containsOnly("skipped");
  }

  @Test
  void pathsListsAndPayloadsKeepTheirSpelling() {
    assertThat(
            read(
                LABELLED,
                "fields: {label: m.y, payload: m, features: [a, v.w]}",
                "\uFEFF{'é':0,'m': {'y': 'é', 'z': [1.10, NaN, null]}, 'a':1e3, 'v':{'w':[2,NaN]}}",
                "{'m.y':7,'a':1,'v.w':2}",
                "{'m.y':7,'a':1}"))
        .containsExactly(
            "label=é features=[1e3, 2, NaN] payload={\"y\":\"é\",\"z\":[1.10,\"NaN\",null]}",
            "label=7 features=[1, 2]",
            "rejected: no 'features' field: 'v.w' is absent or empty");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {'label':1                        | ends early
          {'label':1,'features':[1          | ends early
          {'label':x}                       | not valid JSON
          {'label':1}{'label':2}            | several JSON values
          [{'label':1}]                     | a JSON array
          1 2                               | set input.format
          {'label':1,'label':2}             | appears twice
          {'label':[1]}                     | must be a single value
          {'label':{'0':10,'1':20}}         | orient='records', lines=True
          {'y':1}                           | no 'label' field
          {'label':'\\ud800'}               | lone surrogate
          {'label':1,'features':'a'}        | must be a list
          {'label':1,'features':[1,null]}   | element 2 of 'features' is null
          """)
  void badRecordsNameTheCauseAndSpoilNoOther(String record, String reason) {
    assertThat(read(LABELLED, "", record, "{'label':3}"))
        .satisfiesExactly(
            row -> assertThat(row).startsWith("rejected").contains(reason),
            row -> assertThat(row).isEqualTo("label=3"));
  }

  @Test
  void aFileMayBeOneArray(@TempDir Path folder) throws IOException {
    String first = "\uFEFF[\r\n {'src': 1,\r\n  'dst': 'a\\'],\\\\'},\n";
    String array = first + " {'src': x}, 7, {'dst':4,'src':3,'z':[{}]}]\n";
    Path file = Files.writeString(folder.resolve("e.json"), array.replace('\'', '"'));
    assertThat(TestInput.file(GRAPH, "", file))
        .satisfiesExactly(
            row -> assertThat(row).isEqualTo("2: src=1 dst=a\"],\\"),
            row -> assertThat(row).startsWith("4: rejected"),
            row -> assertThat(row).startsWith("5: rejected"),
            row -> assertThat(row).isEqualTo("6: src=3 dst=4"));
    assertThat(TestInput.file(GRAPH, "", Files.writeString(file, "[]\n"))).isEmpty();
  }

  @Test
  void nestingIsLimited() {
    assertThat(read(GRAPH, "", "{'x':" + "[".repeat(100_000)).get(0)).contains("depth", "(100)");
  }
}
