package io.batchmill.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.batchmill.broker.LocalBroker;
import io.batchmill.connectors.kafka.KafkaCluster;
import io.batchmill.connectors.reader.BatchReader;
import java.io.IOException;
import java.io.Reader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A broker that demands SCRAM over TLS, and a user with the rights that docs/security.md lists. */
@Tag("integration")
class SecuredKafkaTest {
  private static final String PASSWORD = "made-up-password";
  private static final String LOGIN =
      "org.apache.kafka.common.security.scram.ScramLoginModule required username=\"mill\""
          + " password=\"%s\";";
  private static final String JOB =
      """
      state-dir: state
      flink: {rest.bind-port: 0, execution.checkpointing.interval: 200 ms, web.refresh-interval: 20 ms}
      kafka:
        bootstrap.servers: %s
        security.protocol: SASL_SSL
        sasl.mechanism: SCRAM-SHA-512
        sasl.jaas.config: %s
        ssl.truststore.type: PEM
        ssl.truststore.location: %s
      feeds:
        lines: {kind: text, input: {topic: lines, format: text}, output: {topic: batches}, idle: 200 ms}
      """;

  @TempDir static Path brokerFolder;
  private static LocalBroker broker;
  private static Path credentials;
  private static final Map<String, String> ADMIN = new HashMap<>();

  @TempDir Path folder;

  @BeforeAll
  static void startBroker() throws Exception {
    broker = LocalBroker.secured(0, brokerFolder);
    credentials = brokerFolder.resolve("credentials");
    Properties settings = new Properties();
    try (Reader reader = Files.newBufferedReader(credentials.resolve("client.properties"))) {
      settings.load(reader);
    }
    settings.forEach((key, value) -> ADMIN.put(key.toString(), value.toString()));
    ADMIN.put("bootstrap.servers", broker.bootstrapServers());
    List<AclBinding> rights = new ArrayList<>();
    rights.add(right(ResourceType.TOPIC, "lines", AclOperation.READ));
    rights.add(right(ResourceType.TOPIC, "lines", AclOperation.DESCRIBE_CONFIGS));
    for (AclOperation operation :
        List.of(AclOperation.CREATE, AclOperation.READ, AclOperation.WRITE)) {
      rights.add(right(ResourceType.TOPIC, "batches", operation));
    }
    rights.add(right(ResourceType.TOPIC, "visible", AclOperation.DESCRIBE));
    rights.add(right(ResourceType.TRANSACTIONAL_ID, "batchmill:batches:", AclOperation.WRITE));
    rights.add(
        right(ResourceType.TRANSACTIONAL_ID, "batchmill:batches-unused:", AclOperation.WRITE));
    var user =
        new UserScramCredentialUpsertion(
            "mill", new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4096), PASSWORD);
    try (KafkaCluster cluster = KafkaCluster.forRunningJob(ADMIN)) {
      cluster.call("add", admin -> admin.alterUserScramCredentials(List.of(user)).all().get());
      cluster.call("allow", admin -> admin.createAcls(rights).all().get());
    }
    // The broker knows of the user by the time it knows of this topic, which is made later.
    Path lines = Files.writeString(brokerFolder.resolve("lines.txt"), "to be or not\n");
    assertThat(asAdmin("publish", lines, "--topic", "visible").status()).isZero();
    assertThat(asAdmin("publish", lines, "--topic", "lines").out()).contains("Published 1 record");
  }

  private static AclBinding right(ResourceType type, String prefix, AclOperation operation) {
    return new AclBinding(
        new ResourcePattern(type, prefix, PatternType.PREFIXED),
        new AccessControlEntry("User:mill", "*", operation, AclPermissionType.ALLOW));
  }

  @AfterAll
  static void stopBroker() {
    broker.close();
  }

  @Test
  void theJobAndTheCommandsWorkAndShowNoPassword() throws Exception {
    Path job = job(LOGIN.formatted(PASSWORD));
    assertThat(Call.of("check", job).out()).contains("The job can start");

    try (CliProcess run = CliProcess.start(folder, "run", job, "--verbose");
        BatchReader reader = BatchReader.ofTopic(ADMIN, "batches")) {
      String id = run.awaitRunning();
      run.await(() -> reader.next(Duration.ofMillis(100)).isPresent());
      assertThat(pagesOfTheUi(run, id)).contains("publish batches").doesNotContain(PASSWORD);
      run.interrupt();
      assertThat(run.output()).contains("sasl.jaas.config = [hidden]").doesNotContain(PASSWORD);
    }
    try (Stream<Path> state = Files.walk(folder.resolve("state"))) {
      assertThat(state.filter(Files::isRegularFile))
          .anyMatch(file -> file.endsWith("_metadata"))
          .allSatisfy(
              file ->
                  assertThat(file).content(StandardCharsets.ISO_8859_1).doesNotContain(PASSWORD));
    }
    Call audit = Call.of("audit", job);
    assertThat(audit.status()).as(audit.toString()).isZero();
    assertThat(asAdmin("inspect", "--topic", "batches").out()).contains("to be or not");
  }

  private static String pagesOfTheUi(CliProcess run, String id) throws IOException {
    List<String> paths =
        new ArrayList<>(
            List.of(
                "/config",
                "/jobmanager/config",
                "/jobmanager/environment",
                "/jobmanager/thread-dump",
                "/taskmanagers"));
    for (String page :
        List.of(
            "",
            "/config",
            "/plan",
            "/exceptions",
            "/accumulators",
            "/checkpoints",
            "/checkpoints/config",
            "/jobmanager/config")) {
      paths.add("/jobs/" + id + page);
    }
    for (JsonNode vertex : run.web("/jobs/" + id).path("vertices")) {
      String path = "/jobs/" + id + "/vertices/" + vertex.path("id").asText();
      paths.addAll(List.of(path, path + "/metrics"));
    }
    StringBuilder pages = new StringBuilder();
    for (String path : paths) {
      pages.append(run.web(path));
    }
    return pages.toString();
  }

  @ParameterizedTest
  @ValueSource(strings = {"run", "check", "audit", "inspect", "publish"})
  void aWrongPasswordIsNamedAsTheReason(String command) throws IOException {
    String login = LOGIN.formatted("not-" + PASSWORD);
    Path job = job(login);
    Call call =
        switch (command) {
          case "inspect" -> asAdmin(command, "--topic", "lines", "-Xsasl.jaas.config=" + login);
          case "publish" ->
              asAdmin(command, job, "--topic", "lines", "-Xsasl.jaas.config=" + login);
          default -> Call.of(command, job);
        };
    assertThat(call.toString())
        .contains("refuses the user name or password")
        .doesNotContain(PASSWORD);
    assertThat(call.status()).isEqualTo(1);
  }

  @ParameterizedTest
  @CsvSource({
    "run, input.topic=hidden, topic hidden: the user lacks Read on that topic",
    "check, input.topic=hidden, topic hidden: the user lacks Read on that topic",
    "run, input.topic=visible, the user lacks Read on the topic visible",
    "check, input.topic=visible, the user lacks Read on the topic visible",
    "run, output.topic=hidden, topic hidden: the user lacks Read and Write on that topic",
    "check, output.topic=hidden, topic hidden: the user lacks Read and Write on that topic",
    "run, output.topic=visible-new, the user lacks Create on visible-new"
  })
  void aMissingRightIsNamed(String command, String setting, String reason) throws IOException {
    Call call =
        Call.of(
            command,
            job(LOGIN.formatted(PASSWORD)),
            "-Dflink.restart-strategy.type=none",
            "-Dfeeds.lines.output.topic=batches-unused",
            "-Dfeeds.lines." + setting);
    assertThat(call.toString()).contains(reason);
    assertThat(call.status()).isEqualTo(1);
  }

  @Test
  void aCertificateThatIsNotTrustedIsNamedAsTheReason() throws IOException {
    Call call =
        Call.of(
            "run",
            job(LOGIN.formatted(PASSWORD)),
            "-Dkafka.ssl.truststore.location=",
            "-Dkafka.ssl.truststore.type=");
    assertThat(call.err()).contains("the TLS handshake failed");
    assertThat(call.status()).isEqualTo(1);
  }

  @Test
  void aMistakeAroundThePasswordDoesNotQuoteIt() throws IOException {
    Path job = job("Module required password " + PASSWORD + ";");
    String unquoted = "password=" + PASSWORD;
    for (Call call :
        List.of(
            Call.of("run", job),
            Call.of("audit", job),
            Call.of("run", job, "-Dkafka.sasl.jaas.config=Module", "required", unquoted),
            asAdmin(
                "inspect",
                "--topic",
                "lines",
                "-Xsasl.jaas.config=M required " + PASSWORD + ";"))) {
      assertThat(call.status()).isNotZero();
      assertThat(call.toString()).contains("error").doesNotContain(PASSWORD);
    }
  }

  private Path job(String login) throws IOException {
    return Files.writeString(
        folder.resolve("job.yaml"),
        JOB.formatted(broker.bootstrapServers(), login, credentials.resolve("certificate.pem")));
  }

  private static Call asAdmin(Object... args) {
    return Call.of(
        Stream.concat(
                Stream.of(args),
                Stream.of(
                    "--bootstrap-server",
                    broker.bootstrapServers(),
                    "--kafka-config",
                    credentials.resolve("client.properties")))
            .toArray());
  }
}
