package io.batchmill.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("integration")
class RunCommandTest {
  private static final String JOB =
      """
      flink: {rest.bind-port: 0}
      feeds:
        g:
          kind: graph
          input: {file: edges.csv}
          output: {dir: out}
      """;

  @TempDir Path folder;

  private Call run(String edges, String... overrides) throws IOException {
    Files.writeString(folder.resolve("edges.csv"), edges);
    Path job = Files.writeString(folder.resolve("job.yaml"), JOB);
    return Call.of(
        Stream.concat(
                Stream.of("run", job.toString()),
                Stream.of(overrides).flatMap(override -> Stream.of("-D", override)))
            .toArray());
  }

  @Test
  void aMalformedLineIsRejectedAndTheJobGoesOn() throws IOException {
    Call call = run("src,dst\n1,2\n3,x\n\n4,5\n");
    assertThat(call.status()).isZero();
    assertThat(call.out())
        .contains("g: read 5, accepted 2, skipped 2, rejected 1, late 0, batches 1");
    assertThat(Files.readString(folder.resolve("out/rejected.jsonl")))
        .contains("\"position\":\"edges.csv:3\"", "'dst' is 'x'", "\"record\":\"3,x\"");
    assertThat(Call.of("inspect", folder.resolve("out").toString()).out())
        .contains("1 -> 2", "4 -> 5");

    Call again = run("src,dst\n1,2\n");
    assertThat(again.status()).as("steps never repeat").isEqualTo(2);
  }

  @Test
  void overwriteTellsMirroredFeaturesFromAnInputOfTheSameName() throws IOException {
    String row = "{\"node\": 1, \"features\": [2]}\n";
    Path mirror = Files.createDirectory(folder.resolve("out")).resolve("features.jsonl");
    Files.writeString(mirror, row);
    Path input = Files.writeString(folder.resolve("nodes.jsonl"), row);
    String[] mirroring = {
      "feeds.g.node-features={node: {file: nodes.jsonl}}", "feeds.g.feature-delivery=mirror"
    };
    assertThat(run("1,2\n", mirroring).err()).contains("would write over " + mirror);
    assertThat(mirror).hasSameBinaryContentAs(input);

    Files.delete(mirror);
    assertThat(run("1,2\n", mirroring).status()).isZero();
    assertThat(mirror).isNotEmptyFile();
    assertThat(Call.of("run", folder.resolve("job.yaml"), "--overwrite").status()).isZero();
    assertThat(mirror).doesNotExist();
  }

  @Test
  void aFileOfWhichNothingIsAcceptedFailsWithTheFirstReason() throws IOException {
    Call call = run("src,dst\nann,bob\nbob,cy\n");
    assertThat(call.status()).isEqualTo(1);
    assertThat(call.err())
        .contains("every record", "edges.csv:2", "node-ids: dense")
        .doesNotContain("\tat ");
  }

  @Test
  void oneBadFileAmongGoodOnesStopsNothing() throws IOException {
    Files.writeString(folder.resolve("more.csv"), "src,dst\n7,8\n");
    Call call = run("src,dst\nann,bob\n", "feeds.g.input.file=*.csv");
    assertThat(call.out()).contains("accepted 1, skipped 2, rejected 1");
  }

  @Test
  void theUiListensOnRestPort() throws IOException {
    int port;
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = taken.getLocalPort();
      Call refused = run("1,2\n", "flink={rest.port: " + port + "}");
      assertThat(refused.err()).contains("port", String.valueOf(port)).hasLineCount(1);
      assertThat(refused.status()).isEqualTo(1);
    }
    assertThat(run("1,2\n", "flink={rest.port: " + port + "}").err())
        .contains("http://127.0.0.1:" + port + ";");
  }

  @Test
  void twoFeedsCannotShareAFolderThroughALink() throws IOException {
    Files.createSymbolicLink(folder.resolve("link"), Files.createDirectory(folder.resolve("out")));
    Call call =
        run("1,2\n", "feeds.h={kind: graph, input: {file: edges.csv}, output: {dir: link}}");
    assertThat(call.err()).contains("another run or feed is writing to");
    assertThat(call.status()).isEqualTo(2);
  }

  @Test
  void tornadoWithoutItsSdkFailsWithTheReason() throws IOException {
    Call call = run("1,2\n", "kernels=tornado");
    assertThat(call.status()).isEqualTo(1);
    assertThat(call.err()).contains("TORNADOVM_HOME");
    assertThat(folder.resolve("out")).doesNotExist();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          feeds.g.fanout=[1]            | feeds.g.fanout: unknown key; the nearest known one is 'fanouts'
          sead=1                        | sead: unknown key; the nearest known one is 'seed'
          feeds.g.kind=grpah            | feeds.g.kind: must be one of graph, text
          feeds.g.batch-size=0          | feeds.g.batch-size: must be from 1
          feeds.g.window=soon           | feeds.g.window: 'soon' is not a duration
          feeds.g.buckets=[4]           | feeds.g.buckets: unknown key
          feeds.g.input.file=gone.csv   | feeds.g.input.file:
          feeds.g.input.topic=t         | feeds.g.input.file: cannot be set together with 'topic'
          feeds.g.input={topik: t}      | feeds.g.input.topik: unknown key; the nearest known one is 'topic'
          feeds.g.input={topic: t}      | feeds.g.input.topic: needs kafka.bootstrap.servers
          feeds.g.output=               | feeds.g.output: is required
          feeds.g.remainder=carry       | feeds.g.remainder: carry is for text
          feeds.g.visibility=before-window | feeds.g.visibility: before-window shows no edges
          feeds.g.retention=1d          | feeds.g.retention: counts back
          feeds.g.splits={train: 0.8}   | feeds.g.splits: the shares must add up to 1, not 0.8
          feeds.g.fanouts={a: [1], b: []} | feeds.g.fanouts.b: every relation needs the same number of hops
          flink.parallelism.default=many  | flink.parallelism.default
          flink.execution.checkpointing.unaligned.enabled=true | must be aligned
          """,
      quoteCharacter = '"')
  void aWrongJobFileGetsStatusTwoAndNamesTheKey(String override, String message)
      throws IOException {
    Call call = run("1,2\n", override);
    assertThat(call.err()).contains(message).hasLineCount(1);
    assertThat(call.status()).isEqualTo(2);
    assertThat(folder.resolve("out")).doesNotExist();
  }

  @Test
  void theDemoShowsABatchOfEachKindAndTotals() throws IOException {
    Call call =
        Call.of(
            "demo",
            "--text",
            Files.writeString(folder.resolve("own.txt"), "my own words\n").toString());
    assertThat(call.status()).isZero();
    assertThat(call.out())
        .contains(
            "edges (graph)",
            "hop 2",
            "my own words",
            "edges: read 20,000, accepted 20,000",
            "20,000 targets, 20,000 negatives",
            "fraud: read 11,000, accepted 11,000",
            "3,000 targets",
            ": honest, id ",
            ", as of ",
            "x: 2 features for ");
  }
}
