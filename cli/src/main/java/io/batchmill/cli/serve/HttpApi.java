package io.batchmill.cli.serve;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import io.batchmill.input.FeedLimit;
import io.batchmill.input.Rejection;
import io.batchmill.serving.RequestSampler;
import java.io.IOException;
import java.security.MessageDigest;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers the HTTP requests of a server, and refuses those that it must not or cannot take. */
final class HttpApi implements HttpHandler {
  private static final Logger log = LoggerFactory.getLogger(HttpApi.class);
  private static final Pattern SAMPLE_PATH = Pattern.compile("/feeds/([^/]+)/sample");
  private static final Pattern LOOPBACK_HOST =
      Pattern.compile("(?i)(localhost|127(\\.\\d+){3}|\\[::1])(:\\d+)?");
  private static final String JSON = "application/json";
  private static final int MAX_REQUEST_BYTES = 1 << 20;
  private static final int CORES = Runtime.getRuntime().availableProcessors();
  private static final int MAX_WAITING_REQUESTS = 32;
  private static final long MAX_WAIT_MILLIS = 1_000;

  /** Beyond those that sample or wait, as many threads again are left to read and to refuse. */
  static final int THREADS = 2 * (CORES + MAX_WAITING_REQUESTS);

  private final Map<String, ServedFeed> feeds;
  private final ServerMetrics metrics;
  private final byte @Nullable [] authorization;
  private final Semaphore admitted = new Semaphore(CORES + MAX_WAITING_REQUESTS);
  private final Semaphore sampling = new Semaphore(CORES, true);

  private record Answer(int status, String contentType, byte[] body) {
    static Answer error(int status, String message) {
      return new Answer(
          status,
          JSON,
          JsonNodeFactory.instance.objectNode().put("error", message).toString().getBytes(UTF_8));
    }
  }

  HttpApi(Map<String, ServedFeed> feeds, ServerMetrics metrics, @Nullable String token) {
    this.feeds = feeds;
    this.metrics = metrics;
    this.authorization = token == null ? null : token.getBytes(UTF_8);
  }

  @Override
  public void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      Answer answer = route(exchange);
      exchange.getResponseHeaders().set("Content-Type", answer.contentType);
      if (answer.status == 503) {
        exchange.getResponseHeaders().set("Retry-After", "1");
      }
      boolean hasBody = !exchange.getRequestMethod().equals("HEAD");
      exchange.sendResponseHeaders(answer.status, hasBody ? answer.body.length : -1);
      if (hasBody) {
        exchange.getResponseBody().write(answer.body);
      }
    }
  }

  private Answer route(HttpExchange exchange) throws IOException {
    String path = Objects.requireNonNullElse(exchange.getRequestURI().getPath(), "");
    if (path.equals("/ready")) {
      return feeds.values().stream().allMatch(feed -> feed.sampler() != null)
          ? new Answer(200, JSON, "{\"ready\":true}".getBytes(UTF_8))
          : notReady();
    } else if (authorization != null && !hasToken(exchange, authorization)) {
      exchange.getResponseHeaders().set("WWW-Authenticate", "Bearer");
      return Answer.error(
          401, "send the server's token, as the header Authorization: Bearer TOKEN");
    } else if (authorization == null
        && !LOOPBACK_HOST
            .matcher(
                Objects.requireNonNullElse(
                    exchange.getRequestHeaders().getFirst("Host"), "localhost"))
            .matches()) {
      // A web page could otherwise reach this port under a name of its own.
      return Answer.error(
          403, "without a token, the server answers only to 127.0.0.1 and localhost");
    } else if (path.equals("/metrics")) {
      return new Answer(200, ServerMetrics.CONTENT_TYPE, metrics.scrape());
    }
    Matcher sample = SAMPLE_PATH.matcher(path);
    ServedFeed feed = sample.matches() ? feeds.get(sample.group(1)) : null;
    if (feed == null) {
      return Answer.error(
          404,
          "there are /ready, /metrics and /feeds/NAME/sample, for the graph feeds "
              + String.join(", ", feeds.keySet()));
    } else if (!exchange.getRequestMethod().equals("POST")) {
      exchange.getResponseHeaders().set("Allow", "POST");
      return Answer.error(405, "ask for a sample with POST");
    }
    long start = System.nanoTime();
    Answer answer = admit(feed, exchange.getRequestBody().readNBytes(MAX_REQUEST_BYTES + 1));
    metrics.addRequest(feed.name, answer.status, System.nanoTime() - start);
    return answer;
  }

  private static boolean hasToken(HttpExchange exchange, byte[] token) {
    String[] header =
        Objects.requireNonNullElse(exchange.getRequestHeaders().getFirst("Authorization"), "")
            .split(" ", 2);
    return header.length == 2
        && header[0].equalsIgnoreCase("Bearer")
        && MessageDigest.isEqual(header[1].getBytes(UTF_8), token);
  }

  private static Answer notReady() {
    return Answer.error(503, "the server is still reading its inputs, or is stopping");
  }

  private Answer admit(ServedFeed feed, byte[] body) throws IOException {
    if (body.length > MAX_REQUEST_BYTES) {
      return Answer.error(413, "the request is over the limit of 1 MiB");
    }
    if (admitted.tryAcquire()) {
      try {
        if (sampling.tryAcquire(MAX_WAIT_MILLIS, TimeUnit.MILLISECONDS)) {
          try {
            return sample(feed, body);
          } finally {
            sampling.release();
          }
        }
      } catch (InterruptedException stopping) {
        Thread.currentThread().interrupt();
      } finally {
        admitted.release();
      }
    }
    return Answer.error(503, "the server is overloaded; try again, or start more copies of it");
  }

  private static Answer sample(ServedFeed feed, byte[] body) throws IOException {
    RequestSampler sampler = feed.sampler();
    try {
      return sampler == null
          ? notReady()
          : new Answer(
              200, "application/octet-stream", sampler.sample(RequestParser.parse(body)).bytes());
    } catch (Rejection e) {
      return Answer.error(400, e.reason());
    } catch (FeedLimit.Exceeded e) {
      return Answer.error(413, String.valueOf(e.getMessage()));
    } catch (RuntimeException e) {
      log.error("{}: a request failed", feed.name, e);
      return Answer.error(500, "the request failed; see the server's log");
    }
  }
}
