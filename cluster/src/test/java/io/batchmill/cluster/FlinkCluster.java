package io.batchmill.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.io.File;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A JobManager and two TaskManagers on 127.0.0.1, with nothing but Flink on their class path. */
final class FlinkCluster implements AutoCloseable {
  static final Path JAR = Path.of("target/batchmill-cluster.jar").toAbsolutePath();

  /** A busy machine is not taken for a dead one. A killed process shows by its closed port. */
  static final String PATIENT = "heartbeat.timeout: 2 min\n";

  record Member(String name, Jvm jvm, int debugPort) {}

  record Reply(int status, String text) {
    /** The first group of a pattern in the reply to a command that succeeded. */
    String find(String pattern) {
      assertThat(status).as(text).isZero();
      Matcher matcher = Pattern.compile(pattern).matcher(text);
      assertThat(matcher.find()).as(text).isTrue();
      return matcher.group(1);
    }
  }

  final List<Member> taskManagers = new ArrayList<>();
  private final List<Jvm> started = new ArrayList<>();
  private final HttpClient http = HttpClient.newHttpClient();
  private final Path folder;
  private final String classPath;
  private final int restPort = Jvm.freePort();
  private Member jobManager;

  /** With more lines for Flink's config.yaml. */
  static FlinkCluster session(Path folder, String moreSettings) throws IOException {
    return session(folder, moreSettings, List.of(), List.of());
  }

  /** Also with more jars in Flink's lib/, and more flags for the TaskManagers' JVMs. */
  static FlinkCluster session(
      Path folder, String moreSettings, List<String> lib, List<String> flags) throws IOException {
    FlinkCluster cluster = new FlinkCluster(folder, lib, flags, moreSettings);
    cluster.startJobManager(
        "org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint",
        Map.of(),
        List.of());
    return cluster;
  }

  /** With the ZooKeeper server that Flink ships, and no JobManager before an application's. */
  static FlinkCluster highlyAvailable(Path folder) throws IOException {
    int port = Jvm.freePort();
    Path zooKeeper =
        Files.writeString(
            folder.resolve("zoo.cfg"),
            """
            clientPortAddress=127.0.0.1
            clientPort=%d
            dataDir=%s/zookeeper
            admin.enableServer=false
            """
                .formatted(port, folder));
    Files.copy(JAR, Files.createDirectory(folder.resolve("usrlib")).resolve(JAR.getFileName()));
    FlinkCluster cluster =
        new FlinkCluster(
            folder,
            List.of(),
            List.of(),
            PATIENT
                + """
                high-availability.type: zookeeper
                high-availability.storageDir: file://%s/ha
                high-availability.zookeeper.quorum: 127.0.0.1:%d
                high-availability.zookeeper.client.session-timeout: 30 s
                """
                    .formatted(folder, port));
    cluster.start(
        folder.resolve("zookeeper.log"),
        Map.of(),
        List.of(
            "-Dlog.level=warn",
            "org.apache.flink.shaded.zookeeper3.org.apache.zookeeper.server.ZooKeeperServerMain",
            zooKeeper.toString()));
    return cluster;
  }

  private FlinkCluster(Path folder, List<String> lib, List<String> flags, String moreSettings)
      throws IOException {
    this.folder = folder;
    List<String> jars = new ArrayList<>(lib);
    jars.add(Files.readString(Path.of("target/flink.classpath")));
    jars.add(Files.readString(Path.of("target/flink-shared.classpath")));
    classPath = String.join(File.pathSeparator, jars);
    Files.writeString(
        folder.resolve("config.yaml"),
        Files.readString(Path.of("src/test/resources/config.yaml"))
            + moreSettings
            + """
            rest.port: %d
            jobmanager.rpc.port: %d
            execution.checkpointing.dir: file://%s/checkpoints
            execution.checkpointing.savepoint-dir: file://%<s/savepoints
            """
                .formatted(restPort, Jvm.freePort(), folder));
    for (int i = 0; i < 2; i++) {
      String name = "taskmanager-" + i;
      List<String> arguments = new ArrayList<>(flags);
      arguments.addAll(
          List.of(
              "-Dlog.level=warn",
              "org.apache.flink.runtime.taskexecutor.TaskManagerRunner",
              "-Dtaskmanager.resource-id=" + name,
              "--configDir",
              folder.toString()));
      taskManagers.add(startMember(name, Map.of(), arguments));
    }
  }

  Member jobManager() {
    return jobManager;
  }

  /** Starts a JobManager as bin/standalone-job.sh does, once an earlier one has ended. */
  void startApplication(Map<String, String> variables, List<String> arguments) throws Exception {
    if (jobManager != null) {
      jobManager.jvm().awaitSuccess();
    }
    startJobManager(
        "org.apache.flink.container.entrypoint.StandaloneApplicationClusterEntryPoint",
        variables,
        arguments);
  }

  private void startJobManager(String main, Map<String, String> variables, List<String> arguments)
      throws IOException {
    List<String> all =
        new ArrayList<>(List.of("-Dlog.level=info", main, "--configDir", folder.toString()));
    all.addAll(arguments);
    jobManager = startMember("jobmanager", variables, all);
  }

  private Member startMember(String name, Map<String, String> variables, List<String> arguments)
      throws IOException {
    int debugPort = Jvm.freePort();
    List<String> all = new ArrayList<>(arguments);
    all.add(
        0, "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:" + debugPort);
    return new Member(name, start(folder.resolve(name + ".log"), variables, all), debugPort);
  }

  private Jvm start(Path log, Map<String, String> variables, List<String> arguments)
      throws IOException {
    Map<String, String> environment = new HashMap<>(variables);
    environment.put("FLINK_CONF_DIR", folder.toString());
    // Flink looks for usrlib/ beside it.
    environment.put("FLINK_LIB_DIR", folder.resolve("lib").toString());
    List<String> all = new ArrayList<>(arguments);
    all.add(0, Jvm.LOGGING);
    Jvm jvm = new Jvm(log, classPath, environment, all);
    started.add(jvm);
    return jvm;
  }

  /** Runs Flink's command line, as bin/flink does. */
  Reply flink(Map<String, String> variables, List<String> arguments) throws Exception {
    Await.until("the cluster is up", () -> get("/overview").path("taskmanagers").asInt() == 2);
    Path log = Files.createTempFile(folder, "client-", ".log");
    List<String> all =
        new ArrayList<>(List.of("-Dlog.level=off", "org.apache.flink.client.cli.CliFrontend"));
    all.addAll(arguments);
    return new Reply(start(log, variables, all).awaitExit(), Files.readString(log));
  }

  /** An answer of the REST interface; a missing node while the JobManager does not listen. */
  JsonNode get(String path) throws IOException, InterruptedException {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + restPort + path))
            .timeout(Duration.ofMinutes(2))
            .build();
    try {
      return new ObjectMapper()
          .readTree(http.send(request, HttpResponse.BodyHandlers.ofString()).body());
    } catch (ConnectException starting) {
      return MissingNode.getInstance();
    }
  }

  @Override
  public void close() {
    started.forEach(Jvm::close);
  }
}
