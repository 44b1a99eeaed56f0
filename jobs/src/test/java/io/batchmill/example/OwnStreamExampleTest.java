package io.batchmill.example;

import static org.assertj.core.api.Assertions.assertThat;

import io.batchmill.batch.Batch;
import io.batchmill.batch.Safetensors;
import io.batchmill.model.GraphModel;
import io.batchmill.model.Update;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("integration")
class OwnStreamExampleTest {
  @Test
  void aStreamOfOnesOwnGivesBatchesThatPassTheModel() throws Exception {
    SplittableRandom random = new SplittableRandom(1);
    List<OwnStreamExample.Rating> ratings =
        LongStream.range(0, 3000)
            .mapToObj(
                i -> new OwnStreamExample.Rating(random.nextInt(50), random.nextInt(200), 100 * i))
            .toList();
    Map<String, String> flink =
        new HashMap<>(
            Map.of(
                "parallelism.default",
                "2",
                "pipeline.generic-types",
                "false",
                "rest.bind-port",
                "0"));
    List.of("rest.bind-address", "jobmanager.bind-host", "taskmanager.bind-host")
        .forEach(host -> flink.put(host, "127.0.0.1"));
    StreamExecutionEnvironment env =
        StreamExecutionEnvironment.createLocalEnvironment(Configuration.fromMap(flink));

    List<Batch> out = OwnStreamExample.batches(env.fromData(ratings)).executeAndCollect(1000);

    assertThat(out).filteredOn(Batch::isEnd).singleElement().extracting(Batch::step).isEqualTo(10L);
    List<Safetensors> batches =
        out.stream()
            .filter(batch -> !batch.isEnd())
            .sorted(Comparator.comparingLong(Batch::step))
            .map(batch -> Safetensors.parse(batch.bytes()))
            .toList();
    Map<String, Object> keys =
        Map.of(
            "window",
            "60000 ms",
            "relations",
            Map.of("rates", Map.of("src", "user", "dst", "movie", "reverse", "rated-by")),
            "fanouts",
            List.of(10, 10),
            "negatives",
            1);
    List<Update> input =
        ratings.stream()
            .map(
                r ->
                    Update.add(
                        r.time() - r.time() % 60_000,
                        r.time(),
                        0,
                        "rates",
                        "" + r.user(),
                        "" + r.movie()))
            .toList();
    new GraphModel(
            keys,
            input,
            List.of(
                GraphModel.json("{\"space\":\"relation\",\"key\":\"rates\",\"id\":0}"),
                GraphModel.json("{\"space\":\"relation\",\"key\":\"rated-by\",\"id\":1}")))
        .check(batches);
  }
}
