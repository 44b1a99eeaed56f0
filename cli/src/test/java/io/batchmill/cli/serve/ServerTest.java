package io.batchmill.cli.serve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.batchmill.batch.Safetensors;
import io.batchmill.jobs.job.Job;
import io.batchmill.testing.TestBroker;
import io.batchmill.testing.TestJob;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.time.Deadline;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Asks a real server over HTTP. */
@Tag("integration")
class ServerTest {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  @TempDir Path folder;

  private Server start(String keys, String token) throws Exception {
    boolean usesKafka = keys.contains("topic:");
    Path file = Files.writeString(folder.resolve("served.yaml"), job(keys));
    Job job =
        Job.load(
            file,
            usesKafka
                ? List.of("kafka.bootstrap.servers=" + TestBroker.bootstrapServers())
                : List.of());
    return new Server(
        job,
        usesKafka ? TestBroker.kafka() : Map.of(),
        folder.resolve("state"),
        new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
        token);
  }

  private static String job(String keys) {
    return "feeds: {g: {kind: graph, "
        + keys
        + (keys.contains("output:") ? "" : ", output: {dir: out}")
        + "}}";
  }

  private Server ready(String keys) throws Exception {
    Server server = start(keys, null);
    server.ready().get(1, TimeUnit.MINUTES);
    return server;
  }

  private static HttpRequest.Builder request(Server server, String path, String body) {
    HttpRequest.Builder request = HttpRequest.newBuilder(server.address().resolve(path));
    return body == null
        ? request
        : request.POST(HttpRequest.BodyPublishers.ofString(body.replace('\'', '"')));
  }

  private static String text(HttpRequest.Builder request) throws Exception {
    HttpResponse<String> response =
        HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
    return response.statusCode() + " " + response.body();
  }

  private static String refusal(Server server, String body) throws Exception {
    return text(request(server, "/feeds/g/sample", body));
  }

  private static Safetensors sample(Server server, String body) throws Exception {
    HttpResponse<byte[]> response =
        HTTP.send(
            request(server, "/feeds/g/sample", body).build(),
            HttpResponse.BodyHandlers.ofByteArray());
    assertThat(response.statusCode()).as(new String(response.body(), UTF_8)).isEqualTo(200);
    return Safetensors.parse(response.body());
  }

  private static long[] nodes(Server server, String body) throws Exception {
    return sample(server, body).tensor("n_id").longs();
  }

  private static void await(Callable<Boolean> condition) throws Exception {
    Deadline deadline = Deadline.fromNow(Duration.ofMinutes(1));
    while (!condition.call()) {
      assertThat(deadline.hasTimeLeft()).as("the server catches up").isTrue();
      Thread.sleep(20);
    }
  }

  private static void send(String topic, String... records) throws Exception {
    TestJob.send(
        Stream.of(records)
            .map(record -> TestJob.record(topic, 0, null, record.replace('\'', '"')))
            .toList());
  }

  @Test
  void heldOutEdgesAreNeighboursAndWrongRequestsAreRefused() throws Exception {
    Files.writeString(folder.resolve("edges.csv"), "src,dst,split\n2,1,train\n3,1,val\n");
    try (Server server =
        ready("input: {file: edges.csv}, splits: [train, val], fanouts: [-1], negatives: 1")) {
      Safetensors batch = sample(server, "{'nodes': [1, '2', 9]}");
      assertThat(batch.tensor("n_id").longs()).containsExactly(1, 2, 9, 3);
      assertThat(batch.tensor("target_known").longs()).containsExactly(1, 1, 0);
      assertThat(sample(server, "{'pairs': [[2, 1]]}").tensor("edge_index").longs())
          .containsExactly(2, 1);
      assertThat(text(request(server, "/ready", null))).startsWith("200");

      assertThat(refusal(server, "{'nodes': [1]"))
          .startsWith("400 {\"error\":\"the request is no JSON");
      assertThat(refusal(server, "")).startsWith("400").contains("give either");
      assertThat(refusal(server, "{'node': 1}")).startsWith("400").contains("unknown key 'node'");
      assertThat(refusal(server, "{'nodes': ['a']}")).startsWith("400").contains("'a'");
      assertThat(refusal(server, "{'pairs': [[1]]}")).startsWith("400").contains("two nodes");
      assertThat(refusal(server, "{'pairs': [[1, 2]], 'relation': 'x'}"))
          .startsWith("400")
          .contains("one of 'edge'");
      assertThat(refusal(server, "{'nodes': [1], 'as-of': 5}"))
          .startsWith("400")
          .contains("before-target");
      assertThat(refusal(server, "{'nodes': [" + "1,".repeat(10_000) + "1]}")).startsWith("400");
      assertThat(refusal(server, " ".repeat((1 << 20) + 1))).startsWith("413");
      assertThat(refusal(server, null)).startsWith("405");
      assertThat(text(request(server, "/feeds/other/sample", "{}"))).startsWith("404");
      assertThat(text(request(server, "/metrics", null)))
          .contains(
              "batchmill_serve_requests_total{feed=\"g\",status=\"200\"} 2",
              "batchmill_serve_edges{feed=\"g\"} 2");
      try (Socket socket = new Socket(server.address().getHost(), server.address().getPort())) {
        socket
            .getOutputStream()
            .write("GET /metrics HTTP/1.1\r\nHost: other.example\r\n\r\n".getBytes(UTF_8));
        assertThat(new String(socket.getInputStream().readNBytes(12), UTF_8))
            .isEqualTo("HTTP/1.1 403");
      }
    }
    assertThat(folder.resolve("out")).doesNotExist();
    assertThat(folder.resolve("state")).doesNotExist();
  }

  @Test
  void aTokenIsDemandedOfAllButTheProbe() throws Exception {
    Files.writeString(folder.resolve("edges.csv"), "2,1\n");
    try (Server server = start("input: {file: edges.csv}", "s3cret")) {
      server.ready().get(1, TimeUnit.MINUTES);
      assertThat(text(request(server, "/ready", null))).startsWith("200");
      assertThat(text(request(server, "/metrics", null))).startsWith("401");
      assertThat(
              text(
                  request(server, "/feeds/g/sample", "{'nodes': [1]}")
                      .header("Authorization", "Bearer s3cre")))
          .startsWith("401");
      assertThat(
              text(
                  request(server, "/feeds/g/sample", "{'nodes': [1]}")
                      .header("Authorization", "Bearer s3cret")))
          .startsWith("200");
    }
  }

  @Test
  void tooLargeAnswersAndTooManyRequestsAreRefused() throws Exception {
    Files.write(
        folder.resolve("edges.csv"),
        IntStream.range(1, 2000).mapToObj(node -> node + ",0").toList());
    try (Server server = ready("input: {file: edges.csv}, fanouts: [-1]")) {
      assertThat(refusal(server, "{'nodes': [" + "0,".repeat(9_000) + "0]}"))
          .startsWith("413")
          .contains("bytes in one answer");

      HttpRequest slow =
          request(server, "/feeds/g/sample", "{'nodes': [" + "0,".repeat(900) + "0]}").build();
      List<CompletableFuture<HttpResponse<Void>>> answers =
          Stream.generate(() -> HTTP.sendAsync(slow, HttpResponse.BodyHandlers.discarding()))
              .limit(3L * HttpApi.THREADS)
              .toList();

      assertThat(answers.stream().map(answer -> answer.join().statusCode())).containsOnly(200, 503);
      assertThat(nodes(server, "{'nodes': [5]}")).containsExactly(5);
    }
  }

  @Test
  void itFollowsItsTopicsAnswersFromHistoryAndRestartsAfterTheyExpired() throws Exception {
    String edges = TestBroker.newTopic("edges", 2);
    String features = TestBroker.unusedName("features");
    send(edges, "{'src':2,'dst':1,'time':1000}");
    String keys =
        "input: {topic: "
            + edges
            + "}, node-features: {node: {topic: "
            + features
            + "}}, visibility: before-target, window: 1 s, history: 1 min, fanouts: [-1]";
    TestBroker.createTopic(features, 1);
    try (Server server = ready(keys)) {
      assertThat(nodes(server, "{'nodes': [1]}")).containsExactly(1, 2);
      send(
          edges,
          "{'src':2,'dst':1,'op':'delete','time':100000}",
          "{'src':3,'dst':1,'time':100001}");
      send(features, "{'node':1,'features':[7],'time':100002}");
      await(
          () ->
              Arrays.equals(
                      sample(server, "{'nodes': [1]}").tensor("x").floats(), new float[] {7, 0})
                  && nodes(server, "{'nodes': [1]}")[1] == 3);
    }
    try (Admin admin = Admin.create(new HashMap<>(TestBroker.kafka()))) {
      admin
          .deleteRecords(
              Map.of(
                  new TopicPartition(edges, 0),
                  RecordsToDelete.beforeOffset(3),
                  new TopicPartition(features, 0),
                  RecordsToDelete.beforeOffset(1)))
          .all()
          .get();
    }
    send(edges, "{'src':4,'dst':1,'time':100003}");

    try (Server server = ready(keys)) {
      assertThat(nodes(server, "{'nodes': [1]}")).containsExactly(1, 3, 4);
      assertThat(sample(server, "{'nodes': [1]}").tensor("x").floats()).containsExactly(7, 0, 0);
      assertThat(nodes(server, "{'nodes': [1], 'as-of': '1970-01-01T00:01:00Z'}"))
          .containsExactly(1, 2);
      assertThat(refusal(server, "{'nodes': [1], 'as-of': 2000}"))
          .startsWith("400")
          .contains("history reaches back only to");
    }
    try (Server server = start(keys + ", undirected: true", null)) {
      assertThatThrownBy(() -> server.ready().get(1, TimeUnit.MINUTES))
          .hasMessageContainingAll("feeds.g.undirected", "delete " + folder.resolve("state"));
    }
  }

  @Test
  void aDenseNodeWaitsForTheIdThatTheJobGivesIt() throws Exception {
    String edges = TestBroker.newTopic("edges", 1);
    // By time, the job numbers both the nodes and the relations in another order than they come.
    send(
        edges,
        "{'src':'ann','dst':'bo','relation':'likes','time':9}",
        "{'src':'cy','dst':'bo','relation':'knows','time':5}");
    String keys =
        "input: {topic: "
            + edges
            + ", until: end}, output: {topic: "
            + TestBroker.unusedName("out")
            + "}, node-ids: dense, fanouts: [-1]";
    try (Server server = ready(keys)) {
      assertThat(nodes(server, "{'nodes': ['bo']}")).containsExactly(-1);

      TestJob.run(folder, job(keys));

      await(() -> nodes(server, "{'nodes': ['bo']}").length == 3);
      Safetensors batch = sample(server, "{'nodes': ['bo', 'nobody']}");
      long[] ids = batch.tensor("n_id").longs();
      assertThat(ids).startsWith(1, -1).containsExactlyInAnyOrder(1, -1, 0, 2);
      assertThat(batch.tensor("edge_type").longs()).containsExactly(ids[2] / 2, ids[3] / 2);
      assertThat(batch.tensor("target_known").longs()).containsExactly(1, 0);
    }
  }
}
