package io.batchmill.operators.feed;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.batchmill.batch.Note;
import io.batchmill.counts.ClassCount;
import io.batchmill.counts.Counts;
import io.batchmill.diagnosis.FeedDiagnosis;
import io.batchmill.feed.Feed;
import io.batchmill.feed.FeedSettings;
import io.batchmill.input.Warning;
import io.batchmill.window.Windows;
import io.batchmill.wire.StoredFormat;
import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWritable;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Adds up a feed's counts, for its metrics, the job's accumulators and its summary, and logs its
 * warnings. The other notes pass through it, so that their sink can share its task.
 */
final class CountsOperator extends AbstractStreamOperator<Note>
    implements TwoInputStreamOperator<Counts, Note, Note> {
  private static final long serialVersionUID = 1L;
  private static final StoredFormat FORMAT = new StoredFormat("counts", 2);
  private static final Logger log = LoggerFactory.getLogger(CountsOperator.class);

  /** Counts that have a metric before they are first seen, so that a dashboard shows their 0. */
  private static final Map<String, List<String>> INITIAL_GAUGES_BY_KIND =
      Map.of(
          "graph",
          List.of("sampled_edges", "excluded_edges", "missing_negatives"),
          "text",
          List.of("tokens", "unknown_tokens", "padding", "overlong"));

  private final Feed feed;
  private final FeedSettings settings;
  private final String kind;
  private transient ListState<byte[]> state;
  private transient Map<String, LongCounter> totals;
  private transient ClassCountMetrics classes;
  private transient MetricGroup feedMetrics;
  private transient Set<String> registeredGauges;
  private transient Set<String> loggedCauses;
  private transient Set<String> loggedInputs;
  private boolean summarized;

  CountsOperator(Feed feed) {
    this.feed = feed;
    this.settings = feed.settings();
    this.kind = feed.kind();
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    state =
        context
            .getOperatorStateStore()
            .getListState(
                new ListStateDescriptor<>("totals", BytePrimitiveArraySerializer.INSTANCE));
    // Reporters read from their own threads.
    totals = new ConcurrentHashMap<>();
    registeredGauges = new HashSet<>();
    loggedCauses = new HashSet<>();
    loggedInputs = new HashSet<>();
    feedMetrics = FeedMetrics.of(this, settings);
    classes = new ClassCountMetrics(feedMetrics);
    MixMetrics.of(feed, this::count).register(feedMetrics);
    Counts.ALWAYS_REPORTED.forEach(this::total);
    registerGauge(Counts.BATCH_BYTES);
    INITIAL_GAUGES_BY_KIND.getOrDefault(kind, List.of()).forEach(this::registerGauge);
    if (kind.equals("text")) {
      feedMetrics.gauge("unknown_ratio", () -> ratio("unknown_tokens", "tokens"));
      feedMetrics.gauge("padding_ratio", () -> ratio("padding", "cells"));
    }
    for (byte[] stored : state.get()) {
      WireReader in = FORMAT.open(stored);
      add(Counts.readCounts(in));
      summarized = in.getFlag();
    }
  }

  /** Warns at once of the settings that are wrong whatever the input. */
  @Override
  public void open() {
    diagnose(false);
  }

  private LongCounter total(String name) {
    registerGauge(name);
    return totals.computeIfAbsent(
        name, unused -> getRuntimeContext().getLongCounter(settings.name() + "/" + name));
  }

  private void registerGauge(String name) {
    if (!name.startsWith(Counts.INTERNAL) && registeredGauges.add(name)) {
      feedMetrics.gauge(name, () -> count(name));
    }
  }

  private long count(String name) {
    LongCounter total = totals.get(name);
    return total == null ? 0 : total.getLocalValue();
  }

  private double ratio(String part, String whole) {
    return (double) count(part) / Math.max(1, count(whole));
  }

  private void add(Counts counts) {
    counts
        .byName()
        .forEach(
            (name, count) -> {
              ClassCount ofClass = ClassCount.parse(name);
              if (ofClass == null) {
                total(name).add(count);
              } else {
                classes.add(ofClass, count);
              }
            });
  }

  @Override
  public void processElement2(StreamRecord<Note> note) {
    output.collect(note);
  }

  @Override
  public void processElement1(StreamRecord<Counts> counts) {
    add(counts.getValue());
    logInputOnce(counts.getValue().inputDescription());
    counts.getValue().warnings().forEach(this::warn);
    counts.getValue().rejections().forEach(note -> output.collect(new StreamRecord<>(note)));
    diagnose(false);
  }

  private void logInputOnce(String input) {
    // The line of any input but the first starts with its key.
    if (!input.isEmpty() && loggedInputs.add(input.split(" ", 2)[0])) {
      log.info("{}: {}", settings.name(), input);
    }
  }

  private void diagnose(boolean ended) {
    FeedDiagnosis.of(feed, this::count, ended).forEach(this::warn);
  }

  private void warn(Warning warning) {
    if (loggedCauses.add(warning.cause())) {
      log.warn("{}: {}", settings.name(), warning.text());
    }
  }

  @Override
  public void processWatermark(Watermark mark) throws Exception {
    if (mark.getTimestamp() >= Windows.END && count(Counts.ENDED) > 0 && !summarized) {
      summarized = true;
      diagnose(true);
      ObjectNode summary = JsonNodeFactory.instance.objectNode();
      Stream.concat(Counts.ALWAYS_REPORTED.stream(), totals.keySet().stream().sorted())
          .filter(name -> !name.equals(Counts.ENDED) && !name.startsWith(Counts.INTERNAL))
          .forEach(name -> summary.put(name, count(name)));
      classes.addTo(summary);
      MixMetrics.of(feed, this::count).addTo(summary);
      output.collect(new StreamRecord<>(new Note(Note.Kind.SUMMARY, "", summary.toString())));
    }
    super.processWatermark(mark);
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    Counts counts = new Counts();
    totals.forEach((name, total) -> counts.add(name, total.getLocalValue()));
    classes.addTo(counts);
    WireWritable stored = out -> out.put(counts::writeCounts).putFlag(summarized);
    state.update(List.of(FORMAT.write(stored)));
  }
}
