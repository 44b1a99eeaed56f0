package io.batchmill.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import io.batchmill.batch.Safetensors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.serialization.AbstractDeserializationSchema;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.connector.kafka.sink.KafkaRecordSerializationSchema;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.util.Collector;
import org.apache.flink.util.FileUtils;

/**
 * The baselines for ingest: Flink jobs as one would write them without Batchmill. Each returns its
 * edge count.
 */
final class BaselineJobs {
  private static final JsonFactory JSON = new JsonFactory();
  private static final String EDGES = "edges";

  private BaselineJobs() {}

  /** One direction of the adjacency, in heap state. */
  static long mapState(BrokerProcess broker) throws Exception {
    return run(
        broker,
        records ->
            records
                .flatMap(
                    (byte[] record, Collector<Long> out) -> {
                      Safetensors block = Safetensors.parse(record);
                      long[] src = block.tensor("src").longs();
                      long[] dst = block.tensor("dst").longs();
                      for (int i = 0; i < src.length; i++) {
                        out.collect(src[i] << 32 | dst[i]);
                      }
                    },
                    Types.LONG)
                .keyBy(Rmat::dst, Types.INT)
                .map(new Counting(true))
                .sinkTo(new DiscardingSink<>()));
  }

  /** Parses each edge, sends it to the subtask of its destination, and writes it back to Kafka. */
  static long passThrough(BrokerProcess broker) throws Exception {
    String topic = "passed-" + System.nanoTime();
    broker.create(topic);
    KafkaSink<Long> sink =
        KafkaSink.<Long>builder()
            .setBootstrapServers(broker.kafka().get("bootstrap.servers"))
            .setRecordSerializer(
                KafkaRecordSerializationSchema.builder()
                    .setTopic(topic)
                    .setValueSerializationSchema(new AsJson())
                    .build())
            .setDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
            .setTransactionalIdPrefix(topic)
            .setProperty("transaction.timeout.ms", "900000")
            .setProperty("batch.size", "262144")
            .build();
    return run(
        broker,
        records ->
            records
                .map(BaselineJobs::parse)
                .keyBy(Rmat::dst, Types.INT)
                .map(new Counting(false))
                .sinkTo(sink));
  }

  private static long run(BrokerProcess broker, Consumer<DataStream<byte[]>> topology)
      throws Exception {
    try (TemporaryFolder checkpoints =
        new TemporaryFolder(Files.createTempDirectory("checkpoints"))) {
      Map<String, String> flink =
          new HashMap<>(
              Map.of(
                  "parallelism.default",
                  "1",
                  "execution.checkpointing.interval",
                  "2 s",
                  "execution.checkpointing.dir",
                  checkpoints.path().toUri().toString(),
                  "rest.bind-port",
                  "0",
                  "restart-strategy.type",
                  "none"));
      List.of("rest.bind-address", "jobmanager.bind-host", "taskmanager.bind-host")
          .forEach(host -> flink.put(host, "127.0.0.1"));
      StreamExecutionEnvironment env =
          StreamExecutionEnvironment.createLocalEnvironment(Configuration.fromMap(flink));
      KafkaSource<byte[]> source =
          KafkaSource.<byte[]>builder()
              .setBootstrapServers(broker.kafka().get("bootstrap.servers"))
              .setTopics(BenchmarkJobs.INPUT)
              .setBounded(OffsetsInitializer.latest())
              .setValueOnlyDeserializer(new AsBytes())
              .build();
      topology.accept(env.fromSource(source, WatermarkStrategy.noWatermarks(), "read"));
      return env.execute().<Long>getAccumulatorResult(EDGES);
    }
  }

  static byte[] json(long pair) {
    return ("{\"src\":" + Rmat.src(pair) + ",\"dst\":" + Rmat.dst(pair) + "}").getBytes(UTF_8);
  }

  private static long parse(byte[] record) throws IOException {
    long pair = 0;
    try (JsonParser parser = JSON.createParser(record)) {
      parser.nextToken();
      for (String field = parser.nextFieldName(); field != null; field = parser.nextFieldName()) {
        pair |= parser.nextLongValue(0) << (field.equals("src") ? 32 : 0);
      }
    }
    return pair;
  }

  private record TemporaryFolder(Path path) implements AutoCloseable {
    @Override
    public void close() {
      FileUtils.deleteDirectoryQuietly(path.toFile());
    }
  }

  private static final class Counting extends RichMapFunction<Long, Long> {
    private static final long serialVersionUID = 1L;

    private final boolean stores;
    private transient MapState<Integer, Boolean> neighbours;
    private transient LongCounter edges;

    Counting(boolean stores) {
      this.stores = stores;
    }

    @Override
    public void open(OpenContext context) {
      neighbours =
          getRuntimeContext()
              .getMapState(new MapStateDescriptor<>("neighbours", Types.INT, Types.BOOLEAN));
      edges = getRuntimeContext().getLongCounter(EDGES);
    }

    @Override
    public Long map(Long pair) throws Exception {
      if (stores) {
        neighbours.put(Rmat.src(pair), true);
      }
      edges.add(1);
      return pair;
    }
  }

  private static final class AsBytes extends AbstractDeserializationSchema<byte[]> {
    private static final long serialVersionUID = 1L;

    @Override
    public byte[] deserialize(byte[] record) {
      return record;
    }
  }

  private record AsJson() implements SerializationSchema<Long> {
    @Override
    public byte[] serialize(Long pair) {
      return json(pair);
    }
  }
}
