package io.batchmill.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;

/**
 * Creates the certificate and the one user of a secured broker, and keeps them in a folder for its
 * next start.
 */
final class Credentials {
  private static final String MECHANISM = "SCRAM-SHA-512";
  private static final String USER = "admin";

  private final Path folder;
  private final String password;

  Credentials(Path folder) throws IOException {
    this.folder = folder.toAbsolutePath();
    Path passwordFile = folder.resolve("password");
    if (Files.exists(passwordFile)) {
      password = Files.readString(passwordFile);
      return;
    }
    Files.createDirectory(
        folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    password = UUID.randomUUID().toString();
    keytool("-genkeypair -keyalg EC -dname CN=batchmill -ext SAN=ip:127.0.0.1 -validity 3650");
    keytool("-exportcert -rfc -file certificate.pem");
    Properties client = new Properties();
    client.putAll(
        Map.of(
            "security.protocol",
            "SASL_SSL",
            "sasl.mechanism",
            MECHANISM,
            "sasl.jaas.config",
            login(),
            "ssl.truststore.type",
            "PEM",
            "ssl.truststore.location",
            this.folder.resolve("certificate.pem").toString()));
    try (Writer out = Files.newBufferedWriter(folder.resolve("client.properties"))) {
      client.store(out, null);
    }
    Files.writeString(passwordFile, password);
  }

  private void keytool(String arguments) throws IOException {
    List<String> line = new ArrayList<>();
    line.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
    line.addAll(List.of((arguments + " -keystore broker.p12 -storepass:env PASSWORD").split(" ")));
    ProcessBuilder command =
        new ProcessBuilder(line).directory(folder.toFile()).redirectErrorStream(true);
    command.environment().put("PASSWORD", password);
    Process process = command.start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.onExit().join().exitValue() != 0) {
      throw new IOException("keytool cannot make a certificate: " + output.strip());
    }
  }

  private String login() {
    return "org.apache.kafka.common.security.scram.ScramLoginModule required username=\"%s\" password=\"%s\";"
        .formatted(USER, password);
  }

  /** The user, as Kafka's formatter takes it. */
  String scramArgument() {
    return "%s=[name=%s,password=%s]".formatted(MECHANISM, USER, password);
  }

  Map<String, String> brokerSettings() {
    String keystore = folder.resolve("broker.p12").toString();
    return Map.of(
        "security.inter.broker.protocol", "SASL_SSL",
        "sasl.enabled.mechanisms", MECHANISM,
        "sasl.mechanism.inter.broker.protocol", MECHANISM,
        "listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config", login(),
        "ssl.keystore.location", keystore,
        "ssl.keystore.password", password,
        "ssl.truststore.location", keystore,
        "ssl.truststore.password", password,
        "authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        // The controller's own listener has no login.
        "super.users", "User:" + USER + ";User:ANONYMOUS");
  }
}
