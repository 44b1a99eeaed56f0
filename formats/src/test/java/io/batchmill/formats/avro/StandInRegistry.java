package io.batchmill.formats.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.SSLContext;

/** Answers the requests of Confluent's REST API that a reader makes. */
final class StandInRegistry implements AutoCloseable {
  /** The answer to each path. */
  final Map<String, Map<String, ?>> answers = new ConcurrentHashMap<>();

  final AtomicInteger requests = new AtomicInteger();

  /** If set, the status of every answer, as from a proxy in front of the registry. */
  volatile int failure;

  /** The header that it requires, if any. */
  volatile String authorization;

  private final HttpServer server;

  StandInRegistry(SSLContext tls) throws IOException {
    InetSocketAddress address = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    server = tls == null ? HttpServer.create(address, 0) : HttpsServer.create(address, 0);
    if (server instanceof HttpsServer secure) {
      secure.setHttpsConfigurator(new HttpsConfigurator(tls));
    }
    server.createContext("/", this::answer);
    server.start();
  }

  String url() {
    return (server instanceof HttpsServer ? "https" : "http")
        + "://127.0.0.1:"
        + server.getAddress().getPort();
  }

  private void answer(HttpExchange exchange) throws IOException {
    requests.incrementAndGet();
    Map<String, ?> answer = answers.get(exchange.getRequestURI().getRawPath());
    if (failure != 0) {
      send(exchange, failure, "<html>".getBytes(UTF_8));
    } else if (!Objects.equals(
        authorization, exchange.getRequestHeaders().getFirst("Authorization"))) {
      send(exchange, 401, "{\"error_code\":401}".getBytes(UTF_8));
    } else if (answer == null) {
      send(exchange, 404, "{\"error_code\":40403}".getBytes(UTF_8));
    } else {
      send(exchange, 200, new ObjectMapper().writeValueAsBytes(answer));
    }
  }

  private static void send(HttpExchange exchange, int status, byte[] body) throws IOException {
    try (exchange) {
      exchange.sendResponseHeaders(status, body.length);
      exchange.getResponseBody().write(body);
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
