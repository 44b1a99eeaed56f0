package io.batchmill.benchmarks;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Takes one of Batchmill's measurements, by name, and prints it for compare.py. */
public final class Measure {
  private Measure() {}

  public static void main(String[] args) throws Exception {
    switch (args[0]) {
      case "write-graph" -> writeGraph(Path.of(args[1]));
      case "sampler" -> CoreBenchmarks.sampler();
      case "temporal" -> CoreBenchmarks.temporal();
      case "update" -> CoreBenchmarks.update("update", Rmat.STANDARD);
      case "update-large" -> CoreBenchmarks.update("update-large", Rmat.LARGE);
      case "hubs" -> HubBenchmarks.print();
      case "share-source" -> FeatureBenchmarks.sharedSources();
      case "exclusion" -> CoreBenchmarks.exclusion();
      case "start" -> LauncherBenchmarks.start(List.of(args).subList(1, args.length));
      case "scale" -> ScaleBenchmarks.print();
      case "device" -> DeviceBenchmarks.sampler();
      case "kernels" -> KernelBenchmarks.print();
      case "jmh" -> org.openjdk.jmh.Main.main(new String[0]);
      default -> withBroker(args);
    }
    System.exit(0);
  }

  private static void withBroker(String[] args) throws Exception {
    try (BrokerProcess broker = new BrokerProcess()) {
      switch (args[0]) {
        case "job" -> JobBenchmarks.sampler(broker, "coo");
        case "job-csc" -> JobBenchmarks.sampler(broker, "csc");
        case "device-job" -> DeviceBenchmarks.job(broker);
        case "features" -> FeatureBenchmarks.delivery(broker);
        case "nodes" -> FeatureBenchmarks.nodes(broker);
        case "blocks" -> JobBenchmarks.ingestBlocks(broker);
        case "json" -> JobBenchmarks.ingestJson(broker);
        case "parquet" -> FormatBenchmarks.parquet(broker, Path.of(args[1]));
        case "avro" -> FormatBenchmarks.avro(broker);
        case "codecs" -> FormatBenchmarks.codecs(broker, Path.of(args[1]));
        case "text" -> JobBenchmarks.text(broker, Path.of(args[1]));
        case "memory" -> GraphSizeBenchmarks.memory(broker);
        case "large" -> GraphSizeBenchmarks.large(broker);
        case "checkpoint" -> LiveBenchmarks.checkpoints(broker);
        case "idle" -> LauncherBenchmarks.idle(broker, List.of(args).subList(1, args.length));
        case "serve" -> ServeBenchmarks.print(broker, List.of(args).subList(1, args.length));
        case "latency" -> LiveBenchmarks.latency(broker, Double.parseDouble(args[1]));
        default -> throw new IllegalArgumentException("there is no measurement " + args[0]);
      }
    }
  }

  /** The standard graph's pairs for the peers, and as many again for their updates; big-endian. */
  private static void writeGraph(Path file) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(2 * Long.BYTES * Rmat.STANDARD.pairs());
    bytes.asLongBuffer().put(Rmat.STANDARD.pairs(0, 2 * Rmat.STANDARD.pairs()));
    Files.write(file, bytes.array());
  }
}
