package io.batchmill.benchmarks;

import static java.util.Objects.requireNonNull;

import io.batchmill.jobs.job.Job;
import io.batchmill.jobs.job.LocalRun;
import java.io.ByteArrayOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.EncoderFactory;

/** Compares the ingest of the formats, and the codecs of the output. */
final class FormatBenchmarks {
  private static final int RUNS = Integer.getInteger("runs", 3);
  private static final String SCHEMA =
      """
      {"type": "record", "name": "Edge",
       "fields": [{"name": "src", "type": "long"}, {"name": "dst", "type": "long"}]}
      """;

  private FormatBenchmarks() {}

  static void parquet(BrokerProcess broker, Path file) throws Exception {
    BenchmarkJobs.sendGraph(broker, Rmat.STANDARD.pairs());
    alternate(
        broker,
        "parquet",
        Map.of("file", file.toAbsolutePath().toString()),
        "blocks",
        Map.of("format", "safetensors", "until", "end"));
  }

  static void avro(BrokerProcess broker) throws Exception {
    broker.create("avro");
    broker.create("json");
    ByteArrayOutputStream record = new ByteArrayOutputStream();
    BinaryEncoder avro = EncoderFactory.get().directBinaryEncoder(record, null);
    for (int window = 0; window < BenchmarkJobs.WINDOWS; window++) {
      for (long pair : Rmat.STANDARD.window(window, BenchmarkJobs.WINDOWS)) {
        record.reset();
        avro.writeLong(Rmat.src(pair));
        avro.writeLong(Rmat.dst(pair));
        broker.send("avro", BenchmarkJobs.time(window), record.toByteArray());
        broker.send("json", BenchmarkJobs.time(window), BaselineJobs.json(pair));
      }
    }
    broker.flush();
    Path schema = Files.writeString(Files.createTempFile("edge", ".avsc"), SCHEMA);
    try {
      alternate(
          broker,
          "avro",
          Map.of("topic", "avro", "schema", schema.toString(), "until", "end"),
          "json",
          Map.of("topic", "json", "until", "end"));
    } finally {
      Files.delete(schema);
    }
  }

  /**
   * The two take turns, after one run each that warms up, so that the machine's drift hits both.
   */
  private static void alternate(
      BrokerProcess broker,
      String name,
      Map<String, Object> input,
      String otherName,
      Map<String, Object> other)
      throws Exception {
    double[][] rates = new double[2][1 + RUNS];
    for (int run = 0; run <= RUNS; run++) {
      rates[0][run] = Meter.rate(0, () -> ingest(broker, input));
      rates[1][run] = Meter.rate(0, () -> ingest(broker, other));
    }
    Meter.print(name, Arrays.copyOfRange(rates[0], 1, 1 + RUNS));
    Meter.print(otherName, Arrays.copyOfRange(rates[1], 1, 1 + RUNS));
  }

  private static long ingest(BrokerProcess broker, Map<String, Object> input) throws Exception {
    long accepted =
        accepted(
            BenchmarkJobs.job(
                broker, "output-" + System.nanoTime(), input, JobBenchmarks.INGEST, Map.of()));
    BatchCheck.require(accepted == Rmat.STANDARD.pairs(), "a run takes in all of its input");
    return accepted;
  }

  private static long accepted(Job job) throws Exception {
    try (LocalRun run = LocalRun.start(job)) {
      return (Long) requireNonNull(run.result().get().get("feed/accepted"));
    }
  }

  /**
   * Publishes the temporal batches of a file of ratings with each codec, after a run to warm up.
   */
  static void codecs(BrokerProcess broker, Path ratings) throws Exception {
    Map<String, Object> input =
        Map.of(
            "file",
            ratings.toAbsolutePath().toString(),
            "fields",
            Map.of("time", 4),
            "time-unit",
            "s");
    Map<String, Object> keys =
        Map.of(
            "window",
            "90 d",
            "visibility",
            "before-target",
            "undirected",
            true,
            "fanouts",
            List.of(10, 10),
            "negatives",
            1);
    List<String> codecs = List.of("zstd", "none", "lz4", "snappy", "zstd", "gzip");
    for (int run = 0; run < codecs.size(); run++) {
      Map<String, String> kafka = new HashMap<>(broker.kafka());
      kafka.put("compression.type", codecs.get(run));
      double start = Meter.cpuSeconds();
      long edges =
          accepted(BenchmarkJobs.job(broker, "output-" + run, input, keys, Map.of("kafka", kafka)));
      double seconds = Meter.cpuSeconds() - start;
      if (run > 0) {
        Meter.print(codecs.get(run), (double) broker.storedBytes("output-" + run) / edges, seconds);
      }
    }
  }
}
