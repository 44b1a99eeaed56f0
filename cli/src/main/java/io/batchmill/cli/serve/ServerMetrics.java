package io.batchmill.cli.serve;

import io.batchmill.counts.Counts;
import io.prometheus.metrics.core.metrics.Counter;
import io.prometheus.metrics.core.metrics.Gauge;
import io.prometheus.metrics.core.metrics.Histogram;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.io.ByteArrayOutputStream;
import java.io.IOException;

/** The Prometheus metrics of a server. */
final class ServerMetrics {
  static final String CONTENT_TYPE = PrometheusTextFormatWriter.CONTENT_TYPE;

  private final PrometheusRegistry registry = new PrometheusRegistry();
  private final Counter requests =
      Counter.builder()
          .name("batchmill_serve_requests")
          .help("Requests for samples, by their HTTP status")
          .labelNames("feed", "status")
          .withoutExemplars()
          .register(registry);
  private final Histogram seconds =
      Histogram.builder()
          .name("batchmill_serve_request_seconds")
          .help("From a request's head to its answer")
          .labelNames("feed")
          .classicOnly()
          .classicUpperBounds(0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1)
          .withoutExemplars()
          .register(registry);
  private final Counter records =
      Counter.builder()
          .name("batchmill_serve_records")
          .help("Records of the inputs since the server's start")
          .labelNames("feed")
          .withoutExemplars()
          .register(registry);
  private final Counter rejected =
      Counter.builder()
          .name("batchmill_serve_rejected_records")
          .help("Those of them that were rejected")
          .labelNames("feed")
          .withoutExemplars()
          .register(registry);
  private final Gauge edges =
      Gauge.builder()
          .name("batchmill_serve_edges")
          .help("Stored edges, once for each direction")
          .labelNames("feed")
          .withoutExemplars()
          .register(registry);
  private final Gauge waiting =
      Gauge.builder()
          .name("batchmill_serve_waiting_rows")
          .help("Rows that wait for the job's ids")
          .labelNames("feed")
          .withoutExemplars()
          .register(registry);

  void addRequest(String feed, int status, long nanos) {
    requests.labelValues(feed, Integer.toString(status)).inc();
    seconds.labelValues(feed).observe(nanos / 1e9);
  }

  void addRecords(String feed, Counts counts) {
    records.labelValues(feed).inc(counts.get(Counts.READ));
    rejected.labelValues(feed).inc(counts.get(Counts.REJECTED));
  }

  void setSizes(String feed, long edgeCount, long waitingRows) {
    edges.labelValues(feed).set((double) edgeCount);
    waiting.labelValues(feed).set((double) waitingRows);
  }

  byte[] scrape() throws IOException {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    PrometheusTextFormatWriter.create().write(text, registry.scrape());
    return text.toByteArray();
  }
}
