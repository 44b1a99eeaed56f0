package io.batchmill.formats.table;

import static io.batchmill.formats.TestInput.GRAPH;
import static io.batchmill.formats.TestInput.LABELLED;
import static io.batchmill.formats.TestInput.TEXT;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import io.batchmill.formats.TestInput;
import io.batchmill.formats.parser.RecordFormat;
import io.batchmill.formats.parser.RecordParser;
import io.batchmill.input.FieldNames;
import io.batchmill.input.Rejection;
import io.batchmill.operators.settings.SettingException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TableFormatTest {
  @TempDir Path folder;

  private List<String> read(FieldNames names, String settings, String table) throws IOException {
    return TestInput.file(names, settings, Files.writeString(folder.resolve("t.csv"), table));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "src,dst\n1,2\n3,4\n",
        "\uFEFFsrc,dst\r\n1,2\r\n3,4",
        "src,dst\r1,2\r3,4\r",
        "sep=;\nsrc;dst\n1;2\n3;4\n",
        "DST|Src\n2|1\n4|3\n",
        "\"src\",\"dst\"\n\"1\", \"2\"\n'3','4'\n",
        "Edges from src to dst\nExported,2024-01-05\n\ndst, src\n2, 1\n4, 3\n",
        "My export,,,\nsrc,dst,,\n1,2,,\n,,,\n\n3,4,,\n",
        "#,dst,src\n7,2,1\n8,4,3\n",
        "src,dst\n1,2\ndst,src\n4,3\n",
        "My export\nFromNode\tToNode\n1\t2\n3\t4\n",
        "\uFEFF1,2\n3,4\n",
        "# src -> dst\n  1   2 9\n# note\n3\t 4 9 \n",
        "\"1\"  \"2\"\n3 4\n",
        "1;2;0,5\n3;4;1,5\n",
        ",source,target\n0,1,2\n1,3,4\n",
        "\tuser\titem\n0\t1\t2\n1\t3\t4\n",
        ",0,1\n0,1,2\n1,3,4\n",
        "\"\",\"a\",\"b\"\n\"1\",1,2\n\"2\",3,4\n",
        ",Unnamed: 0,a,b\n0,0,1,2\n1,1,3,4\n",
        "Target,kind,Source\n2,a,1\n4,b,3\n",
        "target,source,\n2,1,0\n4,3,1\n",
        "to from\n2 1\n4 3\n",
        "#,source,target\n7,1,2\n8,3,4\n",
        "source,target,from,to\n1,2,8,9\n3,4,8,9\n",
        ":END_ID(Film),role,id:START_ID,:TYPE\n2,lead,1,ACTED_IN\n4,lead,3,ACTED_IN\n",
        "%%MatrixMarket matrix coordinate real general\n%\n% A note\n\n9 9 2\n1 2 1.5\n3 4 1\n",
        "%MatrixMarket matrix coordinate pattern symmetric\n9 9 2\n1 2\n3 4\n",
        "% sym unweighted\n% 2 4 4\n1 2\n3 4\n",
        "% a, b\nsrc,dst\n1,2\n3,4\n",
        "1 2 {'w': 1, 'k': 'a'}\n3 4 {'w': 2, 'k': 'b; c'}\n",
        "user,item,at,state,comma_separated_list_of_features\n1,2,0.0,0,0.1,-1\n3,4,6.0,0,0.1,2\n",
        "#FromNodeId\tToNodeId\n1\t2\n#5\t6\n#the end\n3\t4\n"
      })
  void ordinaryVariantsGiveTheSameEdges(String table) throws IOException {
    assertThat(TestInput.withoutLines(read(GRAPH, "", table)))
        .containsExactly("src=1 dst=2", "src=3 dst=4");
  }

  @Test
  void dataIsNotTakenForAHeader() throws IOException {
    assertThat(read(GRAPH, "", "clock,time\nweight,scale\n"))
        .containsExactly("1: src=clock dst=time", "2: src=weight dst=scale");
    assertThat(read(GRAPH, "header: false", "a,b\n1,2\n")).startsWith("1: src=a dst=b");
    assertThat(read(GRAPH, "", "source,target\nann,bob\n")).containsExactly("2: src=ann dst=bob");
  }

  @Test
  void headersOfOtherProgramsAreFoundAboveWords() throws IOException {
    assertThat(read(GRAPH, "", ":START_ID,role,:END_ID,:TYPE\np1,lead,m1,ACTED_IN\n"))
        .containsExactly("2: src=p1 dst=m1");
    assertThat(read(GRAPH, "", ",a,b\n0,ann,bob\n")).containsExactly("2: src=ann dst=bob");
    assertThat(read(TEXT, "format: table", ",sentence\n0,Hello\n"))
        .containsExactly("2: text=Hello");
  }

  @Test
  void whatOnlyResemblesSuchAHeaderIsReadAsItStands() throws IOException {
    assertThat(read(GRAPH, "", ",bob,knows\nann,bob,likes\n")).endsWith("2: src=ann dst=bob");
    assertThat(read(GRAPH, "", ",target\n1,2\n")).containsExactly("2: src=1 dst=2");
    assertThat(read(GRAPH, "", "u,v,source\n1,2,web\n")).containsExactly("2: src=1 dst=2");
    assertThat(read(GRAPH, "fields: {dst: a}", ",a,b\n1,2,3\n")).containsExactly("2: src=1 dst=2");
    assertThat(read(GRAPH, "", "a,b\n%20,c\n")).endsWith("2: src=%20 dst=c");
    assertThat(read(LABELLED, "fields: {features: ['%cpu']}", "%cpu,label\n5,x\n"))
        .containsExactly("2: label=x features=[5]");
  }

  @Test
  void aMatrixMarketFileHasNoHeaderAndMustBeSparse() throws IOException {
    String banner = "%%MatrixMarket matrix coordinate real general";
    assertThat(read(GRAPH, "header: true, fields: {weight: 3}", banner + "\n9 9 1\n1 2 1.5\n"))
        .containsExactly("3: src=1 dst=2 weight=1.5");
    assertThat(TestInput.of(GRAPH, "format: table").topic(banner, "% a", "9 9 1", "1 2 1.5"))
        .containsExactly("skipped", "skipped", "skipped", "src=1 dst=2");
    assertThatThrownBy(() -> read(GRAPH, "", "%%MatrixMarket matrix array real general\n1 1\n5\n"))
        .hasMessageContaining("sparse");
  }

  @Test
  void aListMayEndARow() throws IOException {
    assertThat(read(LABELLED, "", "label,features\nx,1,2,nan\ny,3\nz,a,4\n"))
        .satisfiesExactly(
            row -> assertThat(row).isEqualTo("2: label=x features=[1, 2, nan]"),
            row -> assertThat(row).isEqualTo("3: label=y features=[3]"),
            row -> assertThat(row).contains("rejected", "put quotes"));
    assertThat(
            read(GRAPH, "fields: {src: u, dst: i, time: t}", "u,i,t,list_of_values\n1,2,3,4,5\n"))
        .containsExactly("2: src=1 dst=2 time=3");
    assertThat(read(GRAPH, "", "src dst\n7 1 2\n").get(0)).contains("rejected", "R leaves out");
  }

  private List<String> warnings(FieldNames names, String settings, String table)
      throws IOException {
    return read(names, settings, table).stream()
        .filter(row -> row.contains(": warning: "))
        .toList();
  }

  @Test
  void rowsThatAreSkippedAsCommentsCauseAWarning() throws IOException {
    String tags = "src,dst\n#ai,ann\nann,#ml\n";
    assertThat(warnings(GRAPH, "", tags))
        .singleElement(STRING)
        .contains("2: ", "'#ai,ann'", "input.comments");
    assertThat(read(GRAPH, "comments: false", tags))
        .containsExactly("2: src=#ai dst=ann", "3: src=ann dst=#ml");
    assertThat(warnings(GRAPH, "", "a b\n".repeat(500) + "#ai ann\n"))
        .singleElement(STRING)
        .startsWith("501: ");
    assertThat(warnings(TEXT, "format: table", "Fine day\tx\n#win at last\ty\n")).hasSize(1);
    assertThat(warnings(GRAPH, "", "%ai,b\nc,d\n")).singleElement(STRING).contains("'%ai,b'");
    assertThat(warnings(TEXT, "format: table", "text,n\n# A heading,1\nb,2\n")).hasSize(1);
    assertThat(TestInput.of(GRAPH, "format: table").topic("src,dst", "#ai,ann"))
        .last(STRING)
        .contains("warning", "'#ai,ann'");
    assertThat(warnings(GRAPH, "", "# By ann, 2024\n#source,target\na,b\n#\n##a,b\n#end\n"))
        .isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "0 1 1 2\n1 0 2 1\n",
        "0.0e+00,1.0e+00,1.0e+00,2.0e+00\n1.0e+00,0.0e+00,2.0e+00,1.0e+00\n",
        ",0,1,2\n0,5,6,7\n1,6,7,5\n"
      })
  void aTransposedTableCausesAWarning(String table) throws IOException {
    assertThat(warnings(GRAPH, "", table)).singleElement(STRING).contains("transposed");
    assertThat(warnings(GRAPH, "fields: {src: 1, dst: 2}", table)).isEmpty();
  }

  @Test
  void aTransposedTableCausesAWarningWhenOneRowFillsTheSample() throws IOException {
    assertThat(
            warnings(
                GRAPH, "", ("1" + "0".repeat(17) + " ").repeat(230_000).concat("\n").repeat(2)))
        .singleElement(STRING)
        .contains("transposed");
  }

  @ParameterizedTest
  @ValueSource(strings = {",,count", ",,weight", ",dst,weight", ",other,weight"})
  void anIndexThatHoldsSrcOrDstIsRead(String header) throws IOException {
    assertThat(read(GRAPH, "", header + "\n0,100,1\n"))
        .singleElement(STRING)
        .startsWith("2: src=0 dst=100");
  }

  @Test
  void headersAndKeysThatStartWithAPercentSignAreNoComments() throws IOException {
    String assays = "% iron,% silica,label\n1,2,a\n";
    for (String settings :
        List.of(
            "fields: {features: ['% iron', '% silica']}",
            "header: true, fields: {features: [1, 2], label: 3}")) {
      assertThat(read(LABELLED, settings, assays)).containsExactly("2: label=a features=[1, 2]");
    }
    assertThat(read(GRAPH, "", "# Links\n%C3%85land\tSweden\nOslo\tNorway\n"))
        .containsExactly("2: src=%C3%85land dst=Sweden", "3: src=Oslo dst=Norway");
  }

  @Test
  void fromAndToBehindTwoOtherColumnsCauseAWarning() throws IOException {
    String table = "employee,company,from,to\n0,100,2000,2010\n";
    assertThat(warnings(GRAPH, "", table)).singleElement(STRING).contains("input.fields");
    assertThat(warnings(GRAPH, "fields: {src: from, dst: to}", table)).isEmpty();
    assertThat(warnings(GRAPH, "", ",kind,from,to\n0,a,1,2\n")).isEmpty();
  }

  @Test
  void columnsThatAreProbablyMisreadCauseAWarning() throws IOException {
    assertThat(warnings(GRAPH, "", "\"a\" \"b\"\n\"1\" 10 20\n\"2\" 30 40\n"))
        .singleElement(STRING)
        .contains("row names");
    assertThat(warnings(GRAPH, "", "1 2 {'weight': 1, 'k': 'a'}\n"))
        .singleElement(STRING)
        .contains("write_weighted_edgelist");
  }

  @Test
  void quotesThatSwallowRowsCauseAWarning() throws IOException {
    String table = "text\tkind\n" + "a\tx\n".repeat(200) + "\"Well\tx\nb\tx\nc\tx\n'd' is 5\"\tx\n";
    assertThat(warnings(TEXT, "format: table", table))
        .singleElement(STRING)
        .contains("202: ", "4 lines", "input.quotes");
    assertThat(read(TEXT, "format: table, quotes: false", table))
        .endsWith("202: text=\"Well", "203: text=b", "204: text=c", "205: text='d' is 5\"");
    assertThat(warnings(TEXT, "format: table, quotes: true", table)).isEmpty();
    assertThat(warnings(TEXT, "format: table", "n,text\n1,\"a\n2,b\n3,c\"\n")).hasSize(1);
    assertThat(warnings(TEXT, "format: table", "n,text\n1,\"Dear Ann\nhello, again\"\n")).isEmpty();
    assertThat(warnings(TEXT, "format: table", "text\n\"a\nb\"\n")).isEmpty();
    assertThat(TestInput.of(GRAPH, "format: table, quotes: false").topic("\"a,'b'", "c,d\ne,f"))
        .containsExactly(
            "src=\"a dst='b'", "rejected: the record has several lines; send one row per record");
  }

  @Test
  void aPartitionWithV1RulesKeepsItsColumns() throws Rejection {
    RecordFormat format = TestInput.of(GRAPH, "format: table").format();
    String state = "{\"rows\":1,\"separator\":\",\",\"header\":[\"\",\"source\",\"target\"]}";
    for (int resume = 0; resume < 2; resume++) {
      RecordParser parser = format.newParser(state);
      assertThat(parser.parse("0,10,20".getBytes(ISO_8859_1)).text("dst")).isEqualTo("10");
      state = parser.state();
    }
    assertThat(TestInput.of(GRAPH, "format: table").topic(",source,target", "0,10,20"))
        .containsExactly("skipped", "src=10 dst=20");
  }

  @Test
  void fieldsGoByNameOrNumber() throws IOException {
    assertThat(read(GRAPH, "fields: {src: ID, dst: 3}", "Title\nid,weight,x\n1,5,2\n"))
        .containsExactly("3: src=1 dst=2 weight=5");
    assertThat(read(GRAPH, "fields: {time: 4}, separator: '::'", "1::\"a::b\"::7::99\n"))
        .containsExactly("1: src=1 dst=a::b time=99");
    assertThat(
            read(LABELLED, "fields: {features: [b, a], time: null}", "a,b,time,Label\n1,2,noon,x"))
        .containsExactly("2: label=x features=[2, 1]");
    assertThat(read(LABELLED, "", "label,features,payload\nx,\"[1, 2]\",hi\ny,3 4\n"))
        .containsExactly("2: label=x features=[1, 2] payload=\"hi\"", "3: label=y features=[3, 4]");
    assertThat(read(LABELLED, "", "label\nvery good\n")).containsExactly("2: label=very good");
    assertThat(read(TEXT, "format: table", "tokens\n\"['a', 'b']\"\n[CLS] c [SEP]\n"))
        .containsExactly("2: tokens=[a, b]", "3: tokens=[[CLS], c, [SEP]]");
  }

  @Test
  void quotedCellsSpanLinesAndAStrayQuoteCostsOneRow() throws IOException {
    assertThat(read(TEXT, "format: table", "n,text\n1,\"open\n2,b\n3,\"c\n\n# \"\"d\"\"\"\n4,e\n"))
        .containsExactly(
            "2: rejected: a quote is opened and never closed; if quotes are plain text, set"
                + " input.quotes: false",
            "3: text=b",
            "4: text=c\n\n# \"d\"",
            "7: text=e");
    assertThat(read(TEXT, "format: table", "n\ttext\n1\t\"No,\" he said\n"))
        .containsExactly("2: text=\"No,\" he said");
  }

  @Test
  void otherNumbersSettleADecimalComma() throws IOException {
    assertThat(read(GRAPH, "fields: {weight: 3}", "1;2;2,125\n3;4;0,5\n"))
        .containsExactly("1: src=1 dst=2 weight=2.125", "2: src=3 dst=4 weight=0.5");
    assertThat(read(GRAPH, "fields: {weight: 3}", "1;2;2,125\n"))
        .containsExactly("1: src=1 dst=2 weight=2,125");
  }

  @Test
  void aSpreadsheetErrorIsNoComment() throws IOException {
    assertThat(read(GRAPH, "", "1,2\n#N/A,3\n# note,4\n"))
        .containsExactly("1: src=1 dst=2", "2: src=#N/A dst=3");
  }

  @Test
  void badRowsNameTheCause() throws IOException {
    assertThat(read(GRAPH, "", "src,dst\n1\n1,\n1,2,3\n"))
        .satisfiesExactly(
            row -> assertThat(row).contains("column 2, but the row has 1"),
            row -> assertThat(row).contains("'dst' is absent or empty"),
            row -> assertThat(row).contains("3 columns, but the header has 2"));
    Path file = Files.writeString(folder.resolve("t"), "a,b\né,c\nd,e\n", ISO_8859_1);
    assertThat(TestInput.file(GRAPH, "", file))
        .containsExactly(
            "1: src=a dst=b",
            "2: rejected: not valid UTF-8 at byte 1; use UTF-8, or set input.encoding",
            "3: src=d dst=e");
  }

  @Test
  void unusableTablesNameTheCause() throws IOException {
    assertThatThrownBy(() -> read(GRAPH, "fields: {src: user}", "usr,dst\n1,2\n"))
        .hasMessageContaining("'usr, dst' has no column 'user'");
    assertThatThrownBy(() -> read(LABELLED, "", "1,2\n")).hasMessageContaining("no column 'label'");
    assertThatThrownBy(() -> read(GRAPH, "", "src,dst,dst\n1,2,3\n"))
        .hasMessageContaining("two columns named 'dst'");
    assertThatThrownBy(() -> read(GRAPH, "", "head,relation,tail\n1,r,2\n"))
        .hasMessageContaining("no column 'dst'");
    Path file = Files.writeString(folder.resolve("t"), "\uFEFFlabel\nx\n", UTF_16LE);
    assertThatThrownBy(() -> TestInput.file(LABELLED, "", file)).hasMessageContaining("UTF-16");
    assertThat(read(LABELLED, "", "")).isEmpty();
  }

  @Test
  void aPartitionRemembersItsSeparatorAndHeader() {
    assertThat(
            TestInput.of(GRAPH, "format: table").topic("", "# c", "DST;src", "2,5;1\n", "dst;src"))
        .containsExactly("skipped", "skipped", "skipped", "src=1 dst=2,5", "skipped");
    assertThat(TestInput.of(GRAPH, "format: table").topic("oops", "1,2", "a b c", "3,4\n5,6"))
        .satisfiesExactly(
            row -> assertThat(row).startsWith("rejected"),
            row -> assertThat(row).isEqualTo("src=1 dst=2"),
            row -> assertThat(row).startsWith("rejected"),
            row -> assertThat(row).contains("several lines"));
    assertThat(
            TestInput.of(LABELLED, "format: table").topic("My samples", "1,x", "id,label", "2,y"))
        .satisfiesExactly(
            row -> assertThat(row).isEqualTo("skipped"),
            row -> assertThat(row).contains("rejected", "no column 'label'"),
            row -> assertThat(row).isEqualTo("skipped"),
            row -> assertThat(row).isEqualTo("label=y id=2"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          format: xml                                       | format: must be one of
          format: text                                      | format: text is for text feeds
          separator: ';'                                    | separator: is for tables only
          format: table, separator: ''                      | separator: must not be empty
          format: table, header: false, fields: {src: user} | must give column numbers
          quotes: false                                     | quotes: is for tables only
          encoding: ansi                                    | 'ansi' is no character set
          format: safetensors, encoding: latin1             | encoding: is for text
          fields: {scr: a}                                  | the nearest known one is 'src'
          fields: {src: 0}                                  | numbered from 1
          fields: {src: [1, 2]}                             | must be a single value
          """)
  void wrongSettingsAreRefused(String settings, String message) {
    assertThatThrownBy(() -> TestInput.of(GRAPH, settings))
        .isInstanceOf(SettingException.class)
        .hasMessageContaining(message);
  }
}
