package io.batchmill.formats.debezium;

import static io.batchmill.formats.TestInput.GRAPH;
import static io.batchmill.formats.TestInput.LABELLED;
import static io.batchmill.formats.TestInput.TEXT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.batchmill.formats.TestInput;
import io.batchmill.formats.parser.RecordParser;
import io.batchmill.input.FieldNames;
import io.batchmill.input.Rejection;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DebeziumFormatTest {
  private static List<String> read(FieldNames names, String settings, String... records) {
    return TestInput.of(names, settings)
        .topic(Arrays.stream(records).map(json -> json.replace('\'', '"')).toArray(String[]::new));
  }

  @ParameterizedTest
  @ValueSource(strings = {"%s", "{'schema':{'type':'struct'},'payload':%s}"})
  void changeEventsBecomeAddsAndDeletes(String envelope) {
    String[] events =
        Stream.of(
                "{'before':null,'after':{'a':1,'dst':2},'source':{'ts_ms':5},'op':'c'}",
                "{'op':'r','after':{'a':3,'dst':4}}",
                "{'op':'u','before':{'a':1,'dst':2},'after':{'a':1,'dst':5},'source':{'ts_ms':6}}",
                "{'op':'d','before':{'a':3,'dst':4},'after':null}",
                "null")
            .map(event -> envelope.replace("%s", event))
            .toArray(String[]::new);
    assertThat(read(GRAPH, "format: debezium, fields: {src: a, time: source.ts_ms}", events))
        .containsExactly(
            "src=1 dst=2 op=add time=5",
            "src=3 dst=4 op=add",
            "src=1 dst=2 op=delete time=6",
            "src=1 dst=5 op=add time=6",
            "src=3 dst=4 op=delete",
            "skipped");
    assertThat(read(LABELLED, "format: debezium, fields: {label: after.dst}", events))
        .containsExactly("label=2", "label=4", "label=5", "skipped", "skipped");
  }

  private static List<String> changes(FieldNames names, String... events) {
    return read(names, "format: debezium", events);
  }

  @Test
  void anOldRowThatHoldsOnlyItsKeyIsNoDelete() {
    String keyOnly = "{'op':'d','before':{'id':1,'src':0,'dst':0},'source':{'connector':'%s'}}";
    assertThat(
            changes(
                GRAPH,
                keyOnly.replace("%s", "postgresql"),
                "{'op':'d','before':{'id':1,'src':0,'dst':0}}"))
        .hasSize(2)
        .allSatisfy(row -> assertThat(row).contains("rejected", "REPLICA IDENTITY FULL"));
    assertThat(changes(GRAPH, keyOnly.replace("%s", "mysql")))
        .containsExactly("src=0 dst=0 op=delete id=1");
    String delete = "{'op':'d','before':{'src':5,'dst':0}}";
    assertThat(changes(GRAPH, "{'op':'c','after':{'src':5,'dst':6}}", delete).get(2))
        .contains("warning", "'dst'", "REPLICA IDENTITY FULL");
    assertThat(changes(GRAPH, "{'op':'c','after':{'src':5,'dst':0}}", delete))
        .containsExactly("src=5 dst=0 op=add", "src=5 dst=0 op=delete");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'text':'__debezium_unavailable_value'",
        "'tokens':['__debezium_unavailable_value']",
        "'text':'X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ=='",
        "'input_ids':[95,95,100,101,98,101,122,105,117,109,95,117,110,97,118,97,105,108,97,98,108,101,95,118,97,108,117,101]"
      })
  void anUnavailableValueIsNoData(String column) {
    assertThat(changes(TEXT, "{'op':'u','after':{" + column + "}}").get(0))
        .contains("rejected", "REPLICA IDENTITY to FULL");
  }

  private static String typed(String column, String type, String value) {
    return ("{'schema':{'type':'struct','fields':[{'field':'after','type':'struct','fields':"
            + "[{'field':'%s','name':'%s','parameters':{'scale':'2'}}]}]},"
            + "'payload':{'op':'c','after':{'dst':2,%s'%s':%s}}}")
        .formatted(column, type, column.equals("src") ? "" : "'src':1,", column, value);
  }

  @Test
  void theSchemaGivesTheUnitOfATimeAndTheScaleOfADecimal() throws Rejection {
    String decimal = "org.apache.kafka.connect.data.Decimal";
    assertThat(
            changes(
                GRAPH,
                typed("time", "io.debezium.time.Date", "19807"),
                typed("time", "io.debezium.time.MicroTimestamp", "1529507596945104"),
                typed("weight", decimal, "'/2o='"),
                typed("weight", decimal, "1.5"),
                "{'op':'c','after':{'src':1,'dst':2,'weight':{'scale':3,'value':'AfQ='}}}"))
        .containsExactly(
            "src=1 dst=2 op=add time=2024-03-25T00:00:00Z",
            "src=1 dst=2 op=add time=2018-06-20T15:13:16.945Z",
            "src=1 dst=2 op=add weight=-1.50",
            "src=1 dst=2 op=add weight=1.5",
            "src=1 dst=2 op=add weight=0.500");
    String key = typed("src", decimal, "'AfQ='");
    RecordParser parser = TestInput.of(GRAPH, "format: debezium").format().newParser("");
    assertThat(parser.parse(key.replace('\'', '"').getBytes(UTF_8)).integer("src")).isEqualTo(5);
    assertThat(parser.takeWarnings()).isEmpty();
    assertThat(changes(GRAPH, key).get(1)).contains("warning", "decimal.handling.mode");
  }

  @Test
  void withoutASchemaSuchValuesAreRejectedWithTheRemedy() {
    String day = "{'op':'c','after':{'src':1,'dst':2,'time':19807}}";
    assertThat(changes(GRAPH, day).get(0)).contains("rejected", "input.time-unit: d");
    assertThat(read(GRAPH, "format: debezium, time-unit: d", day))
        .containsExactly("src=1 dst=2 op=add time=19807");
    assertThat(changes(GRAPH, "{'op':'c','after':{'src':1,'dst':2,'weight':'AfQ='}}").get(0))
        .contains("rejected", "decimal.handling.mode");
    assertThat(changes(LABELLED, "{'op':'c','after':{'label':'cats','features':['AfQ=']}}").get(0))
        .contains("rejected: 'features'", "decimal.handling.mode");
  }

  @Test
  void changeEventsThatCannotBeAppliedAreRejected() {
    assertThat(
            read(
                GRAPH,
                "format: debezium",
                "{'op':'u','before':null,'after':{'src':1,'dst':2}}",
                "{'op':'d','before':{'id':1}}",
                "{'op':'t'}",
                "{'src':1,'dst':2}"))
        .satisfiesExactly(
            row -> assertThat(row).contains("REPLICA IDENTITY FULL"),
            row -> assertThat(row).isEqualTo("src=1 dst=2 op=add"),
            row -> assertThat(row).contains("no 'src'", "REPLICA IDENTITY FULL"),
            row -> assertThat(row).contains("truncate"),
            row -> assertThat(row).contains("not a Debezium change event"));
  }
}
