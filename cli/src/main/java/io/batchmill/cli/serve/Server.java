package io.batchmill.cli.serve;

import com.sun.net.httpserver.HttpServer;
import io.batchmill.disk.LockFile;
import io.batchmill.disk.TemporaryFolder;
import io.batchmill.graph.GraphFeed;
import io.batchmill.jobs.job.ConfiguredFeed;
import io.batchmill.jobs.job.Job;
import io.batchmill.operators.settings.SettingException;
import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.apache.flink.configuration.ConfigurationUtils;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.apache.flink.util.function.RunnableWithException;
import org.jspecify.annotations.Nullable;
import org.rocksdb.NativeLibraryLoader;

/** Serves samples of a job's graph feeds over HTTP. It writes nothing to their outputs. */
public final class Server implements AutoCloseable {
  /** The JDK's server reads these once, when it is first used. */
  private static final Map<String, String> HTTP_SETTINGS =
      Map.of(
          "sun.net.httpserver.nodelay", "true",
          "sun.net.httpserver.maxReqTime", "10",
          "sun.net.httpserver.maxRspTime", "60",
          "sun.net.httpserver.maxIdleConnections", "4096",
          "jdk.httpserver.maxConnections", "4096");

  private final Map<String, ServedFeed> feeds = new LinkedHashMap<>();
  private final ExecutorService followers =
      Executors.newCachedThreadPool(new ExecutorThreadFactory("follower"));
  private final CompletableFuture<Void> ready = new CompletableFuture<>();
  private final CompletableFuture<Void> failure = new CompletableFuture<>();
  private final Deque<AutoCloseable> resources = new ArrayDeque<>();
  private final HttpServer http;

  /**
   * Starts to listen, and to read the inputs.
   *
   * @param token null to answer without one
   */
  public Server(
      Job job,
      Map<String, String> kafka,
      Path stateFolder,
      InetSocketAddress address,
      @Nullable String token)
      throws IOException {
    List<ConfiguredFeed> graphs =
        job.feeds().stream().filter(feed -> feed.feed() instanceof GraphFeed).toList();
    if (graphs.isEmpty()) {
      throw new SettingException("the job has no graph feed to serve");
    }
    HTTP_SETTINGS.forEach(System.getProperties()::putIfAbsent);
    try {
      this.http = HttpServer.create(address, 1024);
    } catch (BindException e) {
      throw new IOException(
          "cannot listen on "
              + address.getHostString()
              + ":"
              + address.getPort()
              + "; choose another --port",
          e);
    }
    try {
      start(job, graphs, kafka, stateFolder, token);
    } catch (IOException | RuntimeException e) {
      close();
      throw e;
    }
  }

  private void start(
      Job job,
      List<ConfiguredFeed> graphs,
      Map<String, String> kafka,
      Path stateFolder,
      @Nullable String token)
      throws IOException {
    TemporaryFolder local =
        TemporaryFolder.in(Path.of(ConfigurationUtils.parseTempDirectories(job.flink())[0]));
    resources.push(local);
    NativeLibraryLoader.getInstance().loadLibrary(local.path().toString());
    Path ownFolder =
        graphs.stream().anyMatch(ServedFeed::keepsState)
            ? lockFreeSubfolder(stateFolder)
            : local.path();
    ServerMetrics metrics = new ServerMetrics();
    for (ConfiguredFeed feed : graphs) {
      Path folder =
          (ServedFeed.keepsState(feed) ? ownFolder : local.path())
              .resolve("feeds")
              .resolve(feed.name());
      feeds.put(feed.name(), new ServedFeed(feed, kafka, folder, local.path(), metrics));
    }
    // This pool wakes the thread that worked last, whose caches are still warm.
    ExecutorService handlers = Executors.newWorkStealingPool(HttpApi.THREADS);
    resources.push(handlers::shutdownNow);
    http.setExecutor(handlers);
    http.createContext("/", new HttpApi(feeds, metrics, token));
    http.start();
    for (ServedFeed feed : feeds.values()) {
      follow(() -> feed.followDictionary(() -> follow(() -> feed.followInputs(this::checkReady))));
    }
  }

  /**
   * Copies of the server may share a folder, and each goes on with the state that it finds free.
   */
  private Path lockFreeSubfolder(Path stateFolder) throws IOException {
    for (int number = 0; ; number++) {
      Path folder;
      try {
        folder = Files.createDirectories(stateFolder.resolve(Integer.toString(number)));
      } catch (IOException e) {
        throw new IOException(
            "cannot keep the server's state in " + stateFolder + "; choose another --state-dir", e);
      }
      Optional<LockFile> lock = LockFile.tryAcquire(folder.resolve("lock"), "");
      if (lock.isPresent()) {
        resources.push(lock.get());
        return folder;
      }
    }
  }

  private void follow(RunnableWithException work) {
    followers.execute(
        () -> {
          try {
            work.run();
          } catch (Exception | Error e) {
            failure.completeExceptionally(e);
            ready.completeExceptionally(e);
          }
        });
  }

  private void checkReady() {
    if (feeds.values().stream().allMatch(feed -> feed.sampler() != null)) {
      ready.complete(null);
    }
  }

  public URI address() {
    String host = http.getAddress().getAddress().getHostAddress();
    return URI.create(
        "http://"
            + (host.contains(":") ? "[" + host + "]" : host)
            + ":"
            + http.getAddress().getPort());
  }

  /** Completes once every feed has applied what its inputs held at the start. */
  public CompletableFuture<Void> ready() {
    return ready;
  }

  /** Fails when a feed cannot follow its inputs any more. It never completes otherwise. */
  public CompletableFuture<Void> failure() {
    return failure;
  }

  /** Finishes the open requests, and saves the state. */
  @Override
  public synchronized void close() {
    http.stop(1);
    feeds.values().forEach(ServedFeed::stop);
    followers.shutdown();
    IOUtils.closeQuietly(
        () -> {
          var unused = followers.awaitTermination(25, TimeUnit.SECONDS);
        });
    IOUtils.closeAllQuietly(resources);
    resources.clear();
  }
}
