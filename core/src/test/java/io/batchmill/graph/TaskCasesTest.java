package io.batchmill.graph;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.batchmill.batch.Note;
import io.batchmill.batch.Safetensors;
import io.batchmill.input.Fields;
import io.batchmill.input.TimestampUnit;
import io.batchmill.operators.settings.SettingException;
import io.batchmill.testing.InMemoryFeed;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Single cases of features, tasks and their keys. */
class TaskCasesTest {
  private static final int FEATURES = 1;

  private InMemoryFeed feed;
  private GraphFeed graph;

  private void start(String keys) throws IOException {
    graph = read(keys);
    feed = new InMemoryFeed(graph, 2);
  }

  private static GraphFeed read(String keys) throws IOException {
    ObjectMapper json = JsonMapper.builder().enable(JsonReadFeature.ALLOW_SINGLE_QUOTES).build();
    return InMemoryFeed.read(
        json.readerForMapOf(Object.class).<Map<String, Object>>readValue("{" + keys + "}"),
        GraphOptions::read);
  }

  /** Adds a row such as "node=1 features=2,3". */
  private void add(int input, long time, String row) {
    Map<String, String> values =
        Arrays.stream(row.split(" "))
            .map(field -> field.split("="))
            .collect(Collectors.toMap(field -> field[0], field -> field[1]));
    feed.add(
        input,
        graph.settings().windows().start(time),
        time,
        new Fields() {
          @Override
          public String text(String field) {
            return values.get(field);
          }

          @Override
          public List<String> list(String field) {
            return values.containsKey(field) ? List.of(values.get(field).split(",")) : null;
          }
        });
  }

  private void addTarget(long time, String row) {
    add(graph.inputs().size() - 1, time, row);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          'task':'node'                                          | targets: is required with task: node
          'targets':{'fields':{'as-of':'t'}}                     | targets.fields.as-of: needs visibility: before-target
          'history':'1 d'                                        | history: needs visibility: before-target
          'look-back':'1 d'                                      | look-back: needs visibility
          'split-times':{'val':5}                                | split-times: needs visibility
          'visibility':'before-target','split-times':{'val':'x'} | split-times.val:
          'task':'edge','negatives':1                            | negatives: are for task: link
          'splits':['train','val'],'negatives':{'val':5}         | negatives.train: every split needs a number
          'negatives':{'train':1,'test':5}                       | negatives.test: unknown key
          'negative-strategy':'historical'                       | historical needs visibility: before-target
          'node-features':{'file':'x.csv'}                       | node-features.file: is no node type
          'input':{'fields':{'label':3}}                         | label: is read only with task: edge
          'input':{'fields':{'features':[3]}}                    | only with features among edge-fields
          'feature-delivery':'mirror'                            | mirror needs node-features
          'balance':'oversample'                                 | balance: needs classes
          'visibility':'before-target','share-source':true,'exclude':'pair' | needs exclude: id or none
          'task':'node','targets':{},'relations':{'r':{'src':'a','dst':'b'}} | targets.node-type: is required
          'relations':{'r':{'targets':false}}                    | leaves nothing to predict
          """)
  void keysThatCannotWorkAreRefused(String keys, String message) {
    assertThatThrownBy(() -> read(keys))
        .isInstanceOf(SettingException.class)
        .hasMessageContaining(message);
  }

  @Test
  void badRowsAreRejectedWithTheirReasonAndTheRestGoesOn() throws IOException {
    start(
        "'task':'node','targets':{},'node-features':{'node':{}},'visibility':'before-target','window':'10 ms','history':'20 ms','label-type':'number','splits':['train']");
    add(FEATURES, 1, "node=1 features=1,2");
    add(FEATURES, 2, "node=1 features=7");
    add(FEATURES, 3, "node=1");
    addTarget(55, "node=1 label=1 split=train as-of=29");
    addTarget(55, "node=1 label=1 split=train as-of=56");
    addTarget(55, "node=1 label=1 split=train as-of=soon");
    addTarget(55, "node=1 label=nan split=train");
    addTarget(55, "node=1 label=1 split=dev");
    addTarget(55, "node=1 label=2.5 split=train as-of=30");

    Safetensors batch = feed.finish().get(0);

    assertThat(batch.tensor("y").floats()).containsExactly(2.5f);
    assertThat(batch.tensor("x").floats()).containsExactly(1, 2);
    assertThat(String.join("\n", feed.notes(Note.Kind.REJECTED)))
        .hasLineCount(7)
        .contains(
            "has 1 values, but the first row with features has 2",
            "name yours in node-features.node.fields",
            "more than history",
            "after the target's time",
            "targets: 'as-of'",
            "needs a finite one",
            "'split' is 'dev'");
    assertThat(feed.counts.byName())
        .containsEntry("accepted", 2L)
        .containsEntry("rejected", 7L)
        .containsEntry("read", 9L)
        .containsEntry("feature_rows", 1L);
  }

  @Test
  void aNodeThatIsATargetTwiceIsExpandedTwiceAndAnUnknownOneIsAlone() throws IOException {
    start("'task':'node','targets':{},'fanouts':[-1,-1],'shuffle':false");
    add(0, 0, "src=2 dst=1");
    add(0, 0, "src=1 dst=2");
    List.of(1, 9, 1).forEach(node -> addTarget(0, "node=" + node + " label=c" + node));

    Safetensors batch = feed.finish().get(0);

    assertThat(batch.tensor("n_id").longs()).containsExactly(1, 9, 1, 2);
    assertThat(batch.tensor("edge_index").longs()).containsExactly(3, 3, 0, 0, 2, 3);
    assertThat(batch.tensor("y").longs()).containsExactly(0, 1, 0);
    assertThat(batch.metadata("batch_size")).isEqualTo("3");
    assertThat(batch.metadata("dictionary_sizes")).contains("\"label\":2");
  }

  @Test
  void targetsWithoutLabelsAreForInference() throws IOException {
    start("'targets':{'fields':{'label':null}},'fanouts':[1],'negatives':3");
    add(0, 0, "src=2 dst=3");
    addTarget(0, "src=1 dst=3 id=5");

    Safetensors batch = feed.finish().get(0);

    assertThat(batch.tensors()).doesNotContainKey("edge_label");
    assertThat(batch.tensor("edge_label_index").shape()).containsExactly(2, 1);
    assertThat(batch.tensor("target_id").longs()).containsExactly(5);
  }

  @Test
  void anAddWithoutALabelBuildsTheGraphAndClassesAreBalanced() throws IOException {
    start("'task':'edge','fanouts':[-1],'balance':'oversample','label-ids':'as-is'");
    add(0, 0, "src=9 dst=1");
    for (int node = 2; node < 6; node++) {
      add(0, 0, "src=1 dst=" + node + " label=" + (node == 2 ? -7 : 10_000_000_000L));
    }

    Safetensors batch = feed.finish().get(0);

    assertThat(Arrays.stream(batch.tensor("edge_label").longs()).filter(label -> label == -7))
        .hasSize(3);
    assertThat(batch.tensor("edge_label").size()).isEqualTo(6);
    assertThat(SmallGraph.neighbours(batch, 1)).containsExactly(9);
    assertThat(feed.counts.get("unlabelled")).isEqualTo(1);
  }

  @Test
  void aHashSplitsNodesWholeAndKeepsAllTheirEdges() throws IOException {
    start("'task':'node','targets':{},'fanouts':[-1],'splits':{'train':0.5,'val':0.5}");
    for (int node = 0; node < 200; node++) {
      add(0, 0, "src=" + (node + 1000) + " dst=" + node);
      addTarget(0, "node=" + node + " label=a");
      addTarget(0, "node=" + node + " label=b");
    }
    for (Safetensors batch : feed.finish()) {
      int targets = batch.tensor("y").size();
      assertThat(targets).isBetween(150, 250);
      assertThat(Arrays.stream(batch.tensor("n_id").longs()).limit(targets).distinct())
          .hasSize(targets / 2);
      assertThat(batch.tensor("edge_index").shape()).containsExactly(2, targets);
    }
  }

  @Test
  void popularNegativesGoByTheDegreeToThePowerOfThreeQuarters() throws IOException {
    start("'targets':{},'negatives':1,'negative-strategy':'popular','batch-size':20000");
    int[] degrees = {1, 3, 16, 81};
    for (int node = 0; node < degrees.length; node++) {
      for (int edge = 0; edge < degrees[node]; edge++) {
        add(0, 0, "src=" + (100 + edge) + " dst=" + node);
      }
    }
    IntStream.range(0, 20_000).forEach(unused -> addTarget(0, "src=500 dst=501"));

    long[] negatives = SmallGraph.negatives(feed.finish().get(0));

    double total = Arrays.stream(degrees).mapToDouble(degree -> Math.pow(degree, 0.75)).sum();
    for (int node : new int[] {0, 1, 2, 3}) {
      double expected = 20_000 * Math.pow(degrees[node], 0.75) / total;
      assertThat((double) Arrays.stream(negatives).filter(drawn -> drawn == node).count())
          .isCloseTo(expected, within(4 * Math.sqrt(expected)));
    }
  }

  @Test
  void onlyFeaturesWithATimeMakeANodeANegative() throws IOException {
    start(
        "'node-features':{'node':{}},'negatives':9,'visibility':'before-target','window':'10 ms','retention':'0 ms'");
    add(FEATURES, TimestampUnit.BEGINNING, "node=1 features=5");
    add(FEATURES, TimestampUnit.BEGINNING, "node=7 features=1");
    add(FEATURES, 3, "node=8 features=1");
    add(FEATURES, 3, "node=6 features=1");
    add(FEATURES, 4, "node=6 op=delete");
    add(FEATURES, 56, "node=9 features=1");
    add(0, 55, "src=1 dst=2");

    Safetensors batch = feed.finish().get(0);

    assertThat(SmallGraph.negatives(batch)).containsExactly(8);
    assertThat(batch.tensor("x").floats()[0]).isEqualTo(5);
  }

  @Test
  void replacedFeaturesLeaveTheStateAfterTheHistory() throws IOException {
    start(
        "'task':'node','targets':{},'node-features':{'node':{}},'visibility':'before-target','window':'10 ms','history':'50 ms','shards':1");
    long most = 0;
    for (int time = 0; time < 20_000; time++) {
      add(FEATURES, time, "node=" + time % 7 + " features=" + time + ",1,2,3");
      if (time % 100 == 99) {
        feed.close(time);
        feed.drain();
        feed.checkpoint();
        most = time < 5_000 ? Math.max(most, feed.stateBytes()) : most;
        assertThat(feed.stateBytes()).isLessThan(2 * most);
      }
    }
  }
}
