package io.batchmill.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.batchmill.batch.Safetensors;
import io.batchmill.batch.Tensor;
import io.batchmill.testing.TestJob;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Input past each limit, in a process whose heap could not hold what that input asks for. */
@Tag("integration")
class LimitsTest {
  private static final List<String> JVM_FLAGS = List.of("-Xmx512m", "-XX:+ExitOnOutOfMemoryError");

  private record Result(int status, String output) {}

  @TempDir Path folder;

  private Result run(String feeds) throws Exception {
    Path job =
        Files.writeString(
            folder.resolve("job.yaml"), "flink: {rest.bind-port: 0}\nfeeds:\n" + feeds.indent(2));
    try (CliProcess run = CliProcess.start(JVM_FLAGS, folder, "run", job)) {
      return new Result(run.process().waitFor(), run.output());
    }
  }

  @Test
  void aRecordPastALimitIsRejectedAndTheNextIsRead() throws Exception {
    String many = "1,".repeat(8_000_000) + "1";
    Files.createDirectories(folder.resolve("json"));
    writeGigabyteLine(folder.resolve("json/a.jsonl.gz"));
    Files.write(
        folder.resolve("json/b.jsonl"),
        List.of(
            "{\"other\":" + "[".repeat(1_000_000),
            "{\"input_ids\":[" + many + "]}",
            "{\"text\":\"" + "a".repeat(65_537) + "\"}",
            "{\"text\":\"" + "a ".repeat(8_000_000) + "\"}"));
    Files.write(
        folder.resolve("table.csv"),
        List.of(
            "label,features",
            many,
            "\"a\"," + many,
            "a," + many.replace(',', ' '),
            "a," + "1 ".repeat(131_073),
            "a,1 2"));
    Files.createDirectories(folder.resolve("tensors"));
    writeRow(folder.resolve("tensors/a.safetensors"), 30_000_000);
    writeRow(folder.resolve("tensors/b.safetensors"), 3);

    Result result =
        run(
            """
            json: {kind: text, input: {file: json}, output: {dir: out/json}, overlong: truncate}
            table: {kind: labelled, input: {file: table.csv}, output: {dir: out/table}}
            tensors: {kind: text, input: {file: tensors}, output: {dir: out/tensors}}
            """);

    assertThat(result.status()).as(result.output()).isZero();
    assertThat(result.output())
        .contains("json: read 5, accepted 1", "table: read 6, accepted 1")
        .contains("tensors: read 2, accepted 1");
    assertReasons(
        "json",
        "over the limit of 16 MiB",
        "nesting depth (101) exceeds the maximum allowed (100)",
        "'input_ids' is over the limit of 2,097,152 values",
        "the dictionary takes at most 65536");
    assertReasons(
        "table",
        "the row is over the limit of 2,097,152 values",
        "the row is over the limit of 2,097,152 values",
        "'features' is over the limit of 2,097,152 values",
        "has room for 131072 each");
    assertReasons("tensors", "tensor 'input_ids' is over the limit of 2,097,152 values");
  }

  /** A gzip file may be many members, one after another. */
  private static void writeGigabyteLine(Path file) throws IOException {
    try (OutputStream member = new GZIPOutputStream(Files.newOutputStream(file))) {
      member.write("a".repeat(1 << 24).getBytes(UTF_8));
    }
    byte[] member = Files.readAllBytes(file);
    try (OutputStream out = Files.newOutputStream(file)) {
      for (int i = 0; i < 64; i++) {
        out.write(member);
      }
    }
  }

  private static void writeRow(Path file, int width) throws IOException {
    Tensor row = new Tensor(Tensor.Type.I8, new int[] {1, width}, ByteBuffer.allocate(width));
    Files.write(file, new Safetensors(Map.of(), Map.of("input_ids", row)).toBytes());
  }

  private void assertReasons(String feed, String... reasons) throws IOException {
    assertThat(TestJob.jsonLines(folder.resolve("out/" + feed + "/rejected.jsonl")))
        .zipSatisfy(
            List.of(reasons),
            (rejected, reason) -> assertThat(rejected.path("reason").asText()).contains(reason));
  }

  @Test
  void aFanoutOfAllOnAHubStopsTheJob() throws Exception {
    // Each of the batch's pairs has a subgraph of its own, with half of the hub's edges on average.
    writeEdges("src,dst,time", 200_000, edge -> (edge + 1) + ",0," + edge);
    assertStops(
        "fanouts: [-1], visibility: before-target",
        "g: graph: over the limit of 16,777,216 sampled edges in one batch; lower fanouts");
  }

  @Test
  void aRelationForEachEdgeStopsTheJob() throws Exception {
    writeEdges("src,dst,relation", 65_537, edge -> "1,2," + edge);
    assertStops("negatives: 1", "g: windows: over the limit of 65,536 relations; check that input");
  }

  private void writeEdges(String header, int count, IntFunction<String> row) throws IOException {
    Files.write(
        folder.resolve("edges.csv"),
        IntStream.range(-1, count).mapToObj(i -> i < 0 ? header : row.apply(i)).toList());
  }

  private void assertStops(String keys, String message) throws Exception {
    Result result =
        run("g: {kind: graph, input: {file: edges.csv}, output: {dir: out}, " + keys + "}");
    assertThat(result.output()).contains(message).doesNotContain("\tat ");
    assertThat(result.status()).isEqualTo(1);
    assertThat(folder.resolve("out/train")).isEmptyDirectory();
  }

  @Test
  void aJobFileThatAliasesMakeHugeIsRefused() throws Exception {
    Result result = run("a: &a " + "x".repeat(400_000) + "\nb: [" + "*a,".repeat(150_000) + "]");
    assertThat(result.output()).contains("aliases repeat this too often");
    assertThat(result.status()).isEqualTo(2);
  }
}
