package io.batchmill.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.batchmill.disk.LockFile;
import io.batchmill.disk.TemporaryFolder;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.common.MetadataVersion;
import org.jspecify.annotations.Nullable;

/** Apache Kafka as one KRaft node inside this process, reachable from this machine only. */
public final class LocalBroker implements AutoCloseable {
  private static final String HOST = "127.0.0.1";
  private static final int NODE = 1;

  private final KafkaRaftServer server;
  private final LockFile lock;
  private final int port;
  private @Nullable TemporaryFolder deleteOnClose;
  private boolean closed;

  private LocalBroker(KafkaRaftServer server, LockFile lock, int port) {
    this.server = server;
    this.lock = lock;
    this.port = port;
  }

  /**
   * Returns once the broker takes requests.
   *
   * @param port 0 for any free one
   * @param dir holds the topics; a folder that a broker used before is reopened
   */
  public static LocalBroker start(int port, Path dir) {
    return start(port, dir, false);
  }

  /** Demands TLS and a password, which it keeps in the subfolder {@code credentials}. */
  public static LocalBroker secured(int port, Path dir) {
    return start(port, dir, true);
  }

  private static LocalBroker start(int port, Path dir, boolean secured) {
    try {
      LockFile lock = lock(dir);
      try {
        Path log = dir.resolve("kafka-log").toAbsolutePath();
        Path credentials = dir.resolve("credentials");
        if (secured && Files.exists(log) && !Files.exists(credentials)) {
          throw new IllegalStateException("a secured broker cannot take over the topics in " + dir);
        }
        return start(port, log, lock, secured ? new Credentials(credentials) : null);
      } catch (IOException | RuntimeException e) {
        lock.close();
        throw e;
      }
    } catch (IOException e) {
      throw new UncheckedIOException("cannot start a broker in " + dir, e);
    }
  }

  private static LocalBroker start(
      int port, Path log, LockFile lock, @Nullable Credentials credentials) throws IOException {
    if (log.toString().contains(",")) {
      throw new IllegalArgumentException(
          "Kafka cannot use a folder with a comma in its path: " + log);
    }
    int clientPort;
    int controllerPort;
    try (ServerSocket clients = reserve(port);
        ServerSocket controller = reserve(0)) {
      clientPort = clients.getLocalPort();
      controllerPort = controller.getLocalPort();
    }
    if (!Files.exists(log.resolve("meta.properties"))) {
      format(log, credentials == null ? List.of() : List.of(credentials.scramArgument()));
    }
    KafkaRaftServer server =
        new KafkaRaftServer(
            new KafkaConfig(settings(clientPort, controllerPort, log, credentials), false),
            Time.SYSTEM);
    try {
      server.startup();
    } catch (RuntimeException e) {
      server.shutdown();
      throw e;
    }
    return new LocalBroker(server, lock, clientPort);
  }

  /** Starts a broker whose topics are deleted when it is closed. */
  public static LocalBroker temporary(int port) {
    TemporaryFolder dir;
    try {
      dir = TemporaryFolder.in(Path.of(System.getProperty("java.io.tmpdir")));
    } catch (IOException e) {
      throw new UncheckedIOException("cannot make a folder for the broker", e);
    }
    try {
      LocalBroker broker = start(port, dir.path());
      broker.deleteOnClose = dir;
      return broker;
    } catch (RuntimeException e) {
      dir.close();
      throw e;
    }
  }

  public String bootstrapServers() {
    return HOST + ":" + port;
  }

  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    closed = true;
    try (lock) {
      server.shutdown();
      server.awaitShutdown();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (deleteOnClose != null) {
      deleteOnClose.close();
    }
  }

  /** Taken before Kafka touches the folder, so that a second broker cannot harm the first. */
  private static LockFile lock(Path dir) throws IOException {
    return LockFile.tryAcquire(Files.createDirectories(dir).resolve("broker.lock"), "")
        .orElseThrow(() -> new IllegalStateException("another broker is using the folder " + dir));
  }

  private static ServerSocket reserve(int port) throws IOException {
    try {
      return new ServerSocket(port, 1, InetAddress.getAllByName(HOST)[0]);
    } catch (BindException e) {
      throw new IllegalStateException(
          "cannot listen on " + HOST + ":" + port + ": " + e.getMessage(), e);
    }
  }

  private static void format(Path log, List<String> users) throws IOException {
    Formatter formatter =
        new Formatter()
            .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
            .setNodeId(NODE)
            .setClusterId(Uuid.randomUuid().toString())
            .setControllerListenerName("CONTROLLER")
            .setReleaseVersion(MetadataVersion.LATEST_PRODUCTION)
            .setScramArguments(users)
            .addDirectory(log.toString())
            .setMetadataLogDirectory(log.toString());
    try {
      formatter.run();
    } catch (Exception e) {
      throw new IOException("cannot format " + log, e);
    }
  }

  private static Map<String, String> settings(
      int clientPort, int controllerPort, Path log, @Nullable Credentials credentials) {
    String clients =
        (credentials == null ? "PLAINTEXT://" : "SASL_SSL://") + HOST + ":" + clientPort;
    String controller = HOST + ":" + controllerPort;
    Map<String, String> settings = new HashMap<>();
    settings.put("process.roles", "broker,controller");
    settings.put("node.id", String.valueOf(NODE));
    settings.put("log.dirs", log.toString());
    settings.put("listeners", clients + ",CONTROLLER://" + controller);
    settings.put("advertised.listeners", clients);
    settings.put("controller.listener.names", "CONTROLLER");
    settings.put("controller.quorum.voters", NODE + "@" + controller);
    // The internal topics ask for three replicas and fifty partitions by default.
    for (String topic :
        List.of("offsets.topic", "transaction.state.log", "share.coordinator.state.topic")) {
      settings.put(topic + ".replication.factor", "1");
      settings.put(topic + ".num.partitions", "1");
    }
    settings.put("transaction.state.log.min.isr", "1");
    settings.put("share.coordinator.state.topic.min.isr", "1");
    // These shorten the start and spare the heap, which a Flink job may share.
    settings.put("group.initial.rebalance.delay.ms", "0");
    settings.put("broker.heartbeat.interval.ms", "250");
    settings.put("log.cleaner.dedupe.buffer.size", String.valueOf(8 << 20));
    // Compaction and transaction timeouts show within a second, where Kafka takes 10 to 15.
    settings.put("log.cleaner.backoff.ms", "1000");
    settings.put("transaction.abort.timed.out.transaction.cleanup.interval.ms", "1000");
    if (credentials != null) {
      settings.put("listener.security.protocol.map", "SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT");
      settings.putAll(credentials.brokerSettings());
    }
    return settings;
  }
}
