package io.batchmill.cli.demo;

import io.batchmill.batch.Safetensors;
import io.batchmill.cli.inspect.BatchDescription;
import io.batchmill.cli.inspect.DictionaryKeys;
import io.batchmill.cli.inspect.SplitTotals;
import io.batchmill.connectors.reader.BatchReader;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads one feed of the demo as a trainer would, and keeps what there is to show. */
public final class DemoViewer implements AutoCloseable {
  private static final Duration DICTIONARY_TIMEOUT = Duration.ofSeconds(10);

  private final Map<String, String> kafka;
  private final String feed;
  private final BatchReader reader;
  private final SplitTotals totals = new SplitTotals();
  private @Nullable Safetensors latest;

  public DemoViewer(Map<String, String> kafka, String feed) {
    this.kafka = kafka;
    this.feed = feed;
    this.reader = BatchReader.ofTopic(kafka, DemoJob.output(feed));
  }

  /** Takes the batches that have come, and returns whether there were any. */
  public boolean read() {
    long before = totals.batches();
    for (Optional<byte[]> batch = next(); batch.isPresent(); batch = next()) {
      latest = totals.add(batch.get());
    }
    return totals.batches() > before;
  }

  private Optional<byte[]> next() {
    return reader.next(Duration.ofMillis(50));
  }

  public boolean ended() {
    return reader.ended();
  }

  public boolean hasBatch() {
    return latest != null;
  }

  public String describeLatest() {
    return latest == null ? feed + ": no batches" : BatchDescription.of(latest, dictionary());
  }

  private DictionaryKeys dictionary() {
    return latest == null
        ? DictionaryKeys.none()
        : DictionaryKeys.ofTopic(
            kafka, DemoJob.output(feed) + "-dictionary", latest, DICTIONARY_TIMEOUT);
  }

  public String feed() {
    return feed;
  }

  public String describeTotals() {
    return feed + ": " + totals.describe(dictionary()).replace("\n", "; ");
  }

  public String describeProgress() {
    return feed + " " + totals.batches();
  }

  @Override
  public void close() {
    reader.close();
  }
}
