package io.batchmill.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.batchmill.batch.Safetensors;
import io.batchmill.disk.TemporaryFolder;
import io.batchmill.jobs.cli.Main;
import io.batchmill.random.Seeds;
import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Loads {@code batchmill serve} and a peer with requests for one node each, in turns, while edges
 * arrive. Each server is a process of its own, and all its CPU time counts.
 */
final class ServeBenchmarks {
  private static final int EDGES_PER_SECOND = 10_000;
  private static final int SENDS_PER_SECOND = 20;
  private static final int WARM_UP_ROUNDS = 8;
  private static final int ROUNDS = 5;
  private static final double ROUND_SECONDS = 5;
  private static final int FRESH_EDGES = 200;
  private static final int CROWD = 256;

  private final AtomicLong requests = new AtomicLong();
  private final BrokerProcess broker;

  /** A server that says where it listens, and then that it is ready. */
  private static final class ServerProcess implements AutoCloseable {
    final Process process;
    final URI address;

    ServerProcess(List<String> command) throws IOException {
      process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
      BufferedReader lines = process.inputReader(UTF_8);
      Matcher found =
          Pattern.compile("http://127\\.0\\.0\\.1:\\d+").matcher(String.valueOf(lines.readLine()));
      BatchCheck.require(found.find() && "Ready.".equals(lines.readLine()), "the server starts");
      address = URI.create(found.group() + "/feeds/feed/sample");
    }

    double cpuSeconds() {
      return process.info().totalCpuDuration().orElseThrow().toNanos() / 1e9;
    }

    /** Returns null if the server is overloaded. */
    byte @Nullable [] sample(long node) throws IOException {
      HttpURLConnection connection = (HttpURLConnection) address.toURL().openConnection();
      connection.setDoOutput(true);
      try (OutputStream out = connection.getOutputStream()) {
        out.write(("{\"nodes\": [" + node + "]}").getBytes(UTF_8));
      }
      boolean isRefused = connection.getResponseCode() == 503;
      try (InputStream in = isRefused ? connection.getErrorStream() : connection.getInputStream()) {
        byte[] body = in.readAllBytes();
        return isRefused ? null : body;
      }
    }

    @Override
    public void close() {
      process.destroy();
      process.onExit().join();
    }
  }

  private ServeBenchmarks(BrokerProcess broker) {
    this.broker = broker;
  }

  static void print(BrokerProcess broker, List<String> peerCommand) throws Exception {
    System.setProperty("http.maxConnections", Integer.toString(CROWD));
    BenchmarkJobs.sendGraph(broker, Rmat.STANDARD.pairs());
    try (TemporaryFolder folder = TemporaryFolder.in(CoreGraphFeed.FOLDER);
        ServerProcess peer = new ServerProcess(peerCommand)) {
      Path job =
          Files.writeString(
              folder.path().resolve("job.yaml"),
              """
          kafka: {bootstrap.servers: '%s'}
          feeds:
            feed: {kind: graph, input: {topic: %s, format: safetensors}, output: {dir: out},
                   window: 1 s, undirected: true, fanouts: [10, 10]}
          """
                  .formatted(broker.kafka().get("bootstrap.servers"), BenchmarkJobs.INPUT));
      List<String> serve =
          new ArrayList<>(
              List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
      serve.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
      serve.addAll(
          List.of(
              "-Xmx1g",
              "-cp",
              System.getProperty("java.class.path"),
              Main.class.getName(),
              "serve",
              job.toString(),
              "--port",
              "0"));
      long start = System.nanoTime();
      try (ServerProcess ours = new ServerProcess(serve)) {
        Meter.print("serve-start", secondsSince(start));
        new ServeBenchmarks(broker).whileEdgesArrive(ours, peer);
      }
      start = System.nanoTime();
      try (ServerProcess ours = new ServerProcess(serve)) {
        Meter.print("serve-restart", secondsSince(start));
        BatchCheck.require(isKnown(ours, freshNode(0)), "the state has the edges that arrived");
      }
    }
  }

  private void whileEdgesArrive(ServerProcess ours, ServerProcess peer) throws Exception {
    ScheduledExecutorService sender = Executors.newSingleThreadScheduledExecutor();
    AtomicLong sent = new AtomicLong(Rmat.STANDARD.pairs());
    int perSend = EDGES_PER_SECOND / SENDS_PER_SECOND;
    var unused =
        sender.scheduleAtFixedRate(
            () ->
                broker.sendBlocks(
                    BenchmarkJobs.INPUT,
                    System.currentTimeMillis(),
                    Rmat.STANDARD.pairs(sent.getAndAdd(perSend), perSend)),
            0,
            1000 / SENDS_PER_SECOND,
            TimeUnit.MILLISECONDS);
    try {
      for (int round = 0; round < WARM_UP_ROUNDS; round++) {
        round(round == 0 ? peer : ours, new DoubleArrayList());
      }
      double[][] rates = new double[2][ROUNDS];
      List<DoubleArrayList> latencies = List.of(new DoubleArrayList(), new DoubleArrayList());
      for (int round = 0; round < ROUNDS; round++) {
        rates[0][round] = round(ours, latencies.get(0));
        rates[1][round] = round(peer, latencies.get(1));
      }
      Meter.print("serve-rate", rates[0]);
      Meter.print("peer-rate", rates[1]);
      printPercentiles("serve-latency", latencies.get(0));
      printPercentiles("peer-latency", latencies.get(1));
      printFreshness(ours);
      printOverload(ours);
    } finally {
      sender.shutdownNow();
    }
  }

  /** Nodes are asked for as often as they have edges, as busy users are. */
  private long nextNode() {
    return Rmat.src(Rmat.STANDARD.pair(requests.getAndIncrement() % Rmat.STANDARD.pairs()));
  }

  /**
   * Sends one request after another, and returns how many there were per CPU second of the server.
   */
  private double round(ServerProcess server, DoubleArrayList latencies) throws IOException {
    double cpu = server.cpuSeconds();
    int before = latencies.size();
    for (long start = System.nanoTime(); secondsSince(start) < ROUND_SECONDS; ) {
      long node = nextNode();
      long sent = System.nanoTime();
      byte[] answer = Objects.requireNonNull(server.sample(node));
      latencies.add(secondsSince(sent));
      if (latencies.size() % 100 == 0) {
        Safetensors batch = Safetensors.parse(answer);
        BatchCheck.require(
            batch.tensor("n_id").integer(0) == node && batch.tensor("edge_index").size() > 0,
            "the answer is the node's subgraph");
      }
    }
    return (latencies.size() - before) / (server.cpuSeconds() - cpu);
  }

  private static int freshNode(int number) {
    return (1 << Rmat.STANDARD.scale()) + number;
  }

  private static boolean isKnown(ServerProcess server, long node) throws IOException {
    return Safetensors.parse(Objects.requireNonNull(server.sample(node)))
            .tensor("edge_index")
            .size()
        > 0;
  }

  /** Times each new edge from its sending to the first answer that has it. */
  private void printFreshness(ServerProcess server) throws Exception {
    DoubleArrayList delays = new DoubleArrayList();
    for (int edge = 0; edge < FRESH_EDGES; edge++) {
      Thread.sleep(Seeds.below(Seeds.derive(0, edge), 100));
      long sent = System.nanoTime();
      broker.sendBlocks(
          BenchmarkJobs.INPUT, System.currentTimeMillis(), new long[] {freshNode(edge)});
      while (!isKnown(server, freshNode(edge))) {
        BatchCheck.require(secondsSince(sent) < 60, "a new edge shows");
        Thread.sleep(1);
      }
      delays.add(secondsSince(sent));
    }
    printPercentiles("serve-freshness", delays);
  }

  /** Many clients ask without a pause. Each must get an answer or a refusal. */
  private void printOverload(ServerProcess server) throws Exception {
    ExecutorService clients = Executors.newFixedThreadPool(CROWD);
    AtomicLong refused = new AtomicLong();
    long start = System.nanoTime();
    Callable<DoubleArrayList> client =
        () -> {
          DoubleArrayList own = new DoubleArrayList();
          while (secondsSince(start) < 2 * ROUND_SECONDS) {
            long sent = System.nanoTime();
            refused.addAndGet(server.sample(nextNode()) == null ? 1 : 0);
            own.add(secondsSince(sent));
          }
          return own;
        };
    DoubleArrayList latencies = new DoubleArrayList();
    for (Future<DoubleArrayList> done : clients.invokeAll(Collections.nCopies(CROWD, client))) {
      latencies.addAll(done.get());
    }
    clients.shutdown();
    printPercentiles("crowd-latency", latencies);
    Meter.print("crowd-refused", (double) refused.get() / latencies.size());
  }

  /** Prints the median and the 99th percentile. */
  private static void printPercentiles(String name, DoubleArrayList samples) {
    double[] sorted = samples.doubleStream().sorted().toArray();
    Meter.print(name, sorted[sorted.length / 2], sorted[sorted.length * 99 / 100]);
  }

  private static double secondsSince(long nanoTime) {
    return (System.nanoTime() - nanoTime) / 1e9;
  }
}
