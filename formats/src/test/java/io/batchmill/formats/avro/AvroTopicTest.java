package io.batchmill.formats.avro;

import static io.batchmill.formats.TestInput.GRAPH;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.batchmill.formats.TestInput;
import io.batchmill.formats.parser.NotReadyException;
import io.batchmill.formats.parser.RecordParser;
import io.batchmill.input.Rejection;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AvroTopicTest {
  @TempDir Path folder;
  private final List<byte[]> records = new ArrayList<>();
  private StandInRegistry registry;

  @BeforeEach
  void startRegistry() throws IOException {
    registry = new StandInRegistry(null);
    JsonNode topic = new ObjectMapper().readTree(TestInput.written("confluent.json").toFile());
    topic.get("records").forEach(record -> records.add(hex(record.asText())));
    topic
        .get("schemas")
        .properties()
        .forEach(
            schema ->
                registry.answers.put(
                    "/schemas/ids/" + schema.getKey(), Map.of("schema", schema.getValue())));
  }

  @AfterEach
  void stopRegistry() {
    registry.close();
  }

  private static byte[] hex(String digits) {
    return HexFormat.of().parseHex(digits.replace(" ", ""));
  }

  private TestInput input(String settings) {
    return TestInput.of(GRAPH, "schema-registry: '" + registry.url() + "/', " + settings);
  }

  @Test
  void theSchemaMayChangeAtAnyRecordAndIsFetchedOnce() {
    assertThat(input("format: avro").topic(records.subList(0, 4)))
        .containsExactly("src=1 dst=2", "src=3 dst=4 weight=0.5", "src=5 dst=6", "src=ann dst=8");
    assertThat(registry.requests).hasValue(3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"format: avro", "format: debezium"})
  void debeziumsEnvelopeGivesAddsAndDeletes(String format) {
    assertThat(input(format).topic(records.subList(4, 6)))
        .satisfiesExactly(
            row ->
                assertThat(row)
                    .isEqualTo("src=1 dst=2 op=delete weight=12.34 time=1970-01-01T00:00:01.500Z"),
            row -> assertThat(row).startsWith("src=1 dst=3 op=add"),
            row -> assertThat(row).contains("rejected", "REPLICA IDENTITY FULL"));
    assertThat(input(format + ", fields: {time: source.ts_ms}").topic(records.subList(4, 5)))
        .allMatch(row -> row.endsWith("time=9000"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          7b 7d                     | not in Confluent's framing
          00 00000063 0204          | has no schema 99
          00 00000001 02            | not valid Avro: it ends before its schema does
          00 00000001 020406        | not valid Avro: it goes on after its schema ends
          00 00000002 feffffff07 00 | not valid Avro: it ends before its schema does
          00 00000003 0a            | not valid Avro: a union or an enum has no choice 5
          """)
  void aBadRecordCostsOnlyItself(String bytes, String reason) {
    assertThat(input("").topic(List.of(hex(bytes), records.get(0))))
        .satisfiesExactly(
            row -> assertThat(row).startsWith("rejected: ").contains(reason),
            row -> assertThat(row).isEqualTo("src=1 dst=2"));
  }

  @Test
  void anIdThatWasUnknownIsAskedForAgain() throws Rejection {
    RecordParser parser = input("").format().newParser("");
    byte[] record = hex("00 00000063 0204");
    assertThatThrownBy(() -> TestInput.prepared(parser, record).parse(record))
        .isInstanceOf(Rejection.class);
    assertThat(parser.raw(record)).isEqualTo("AAAAAGMCBA==");
    registry.answers.put("/schemas/ids/99", registry.answers.get("/schemas/ids/1"));
    assertThat(TestInput.prepared(parser, record).parse(record).integer("dst")).isEqualTo(2);
  }

  @Test
  void aSchemaMayReferToOthersAndMustBeAvro() {
    registry.answers.put(
        "/schemas/ids/7",
        Map.of(
            "schema",
            "[\"null\", \"Edge\"]",
            "references",
            List.of(Map.of("name", "Edge", "subject", "a/b c", "version", 2))));
    registry.answers.put("/subjects/a%2Fb%20c/versions/2", registry.answers.get("/schemas/ids/1"));
    registry.answers.put("/schemas/ids/8", Map.of("schema", "", "schemaType", "PROTOBUF"));
    assertThat(
            input("")
                .topic(List.of(hex("0000000007 020204"), hex("0000000007 00"), hex("0000000008"))))
        .containsExactly(
            "src=1 dst=2", "skipped", "rejected: its schema 8 is 'PROTOBUF', and not Avro");
  }

  @ParameterizedTest
  @ValueSource(ints = {404, 503})
  void aRegistryThatIsAwayRejectsNothing(int status) throws Rejection {
    registry.failure = status;
    RecordParser parser = input("").format().newParser("");
    NotReadyException waiting;
    do {
      waiting = catchThrowableOfType(NotReadyException.class, () -> parser.prepare(records.get(0)));
    } while (!waiting.isOutage());
    assertThat(waiting).hasMessageContainingAll("schema 1", registry.url(), "HTTP " + status);
    registry.failure = 0;
    assertThat(TestInput.prepared(parser, records.get(0)).parse(records.get(0)).integer("src"))
        .isEqualTo(1);
  }

  @Test
  void aSecuredRegistryNeedsItsCertificateAndPassword() throws Exception {
    try (StandInRegistry secured = new StandInRegistry(serverTls())) {
      secured.answers.putAll(registry.answers);
      secured.authorization = "Basic YW5uOnMzY3JAdA==";
      String url = "url: '" + secured.url() + "', ";
      String trusted = "ca-file: '" + folder.resolve("ca.pem") + "', ";
      Function<String, List<String>> read =
          keys ->
              TestInput.of(GRAPH, "schema-registry: {" + keys + "}").topic(records.subList(0, 1));
      assertThat(read.apply(url + trusted + "user: ann, password: s3cr@t"))
          .containsExactly("src=1 dst=2");
      assertThat(read.apply(url.replace("//", "//ann:s3cr%40t@") + trusted))
          .containsExactly("src=1 dst=2");
      assertThatThrownBy(() -> read.apply(url.replace("//", "//ann:wr0ng@") + trusted))
          .hasMessageContaining("HTTP 401")
          .hasMessageNotContaining("wr0ng");
      assertThatThrownBy(() -> read.apply(url)).hasMessageContainingAll("not trusted", "ca-file");
    }
  }

  private SSLContext serverTls() throws Exception {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
    command.addAll(List.of("-genkeypair", "-keyalg", "EC", "-dname", "CN=registry"));
    command.addAll(
        List.of("-ext", "SAN=ip:127.0.0.1", "-keystore", "keys", "-storepass", "secret"));
    assertThat(new ProcessBuilder(command).directory(folder.toFile()).start().waitFor()).isZero();
    KeyStore store = KeyStore.getInstance(folder.resolve("keys").toFile(), "secret".toCharArray());
    Files.writeString(
        folder.resolve("ca.pem"),
        "-----BEGIN CERTIFICATE-----\n%s\n-----END CERTIFICATE-----\n"
            .formatted(
                Base64.getEncoder().encodeToString(store.getCertificate("mykey").getEncoded())));
    KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(store, "secret".toCharArray());
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(keys.getKeyManagers(), null, null);
    return tls;
  }

  @Test
  void bareRecordsTakeTheirSchemaFromAFile() throws IOException {
    JsonNode schema = (JsonNode) registry.answers.get("/schemas/ids/1").get("schema");
    Path file = Files.writeString(folder.resolve("edge.avsc"), schema.asText());
    assertThat(
            TestInput.of(GRAPH, "schema: '" + file + "'")
                .topic(List.of(hex("0204"), records.get(0))))
        .satisfiesExactly(
            row -> assertThat(row).isEqualTo("src=1 dst=2"),
            row -> assertThat(row).contains("rejected", "set input.schema-registry"));
    Files.writeString(file, "{");
    assertThatThrownBy(() -> TestInput.of(GRAPH, "schema: '" + file + "'"))
        .hasMessageContaining("holds no valid Avro schema");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          format: avro                                             | schema-registry: is required
          format: parquet                                          | parquet is for files
          format: json, schema: a                                  | schema: is for Avro only
          schema: a, schema-registry: b                            | cannot be set together
          schema: absent.avsc                                      | cannot read 'absent.avsc'
          schema-registry: 'ann:s3cret@127.0.0.1:1'                | must be one URL
          schema-registry: {url: 'http://127.0.0.1:1', user: ann}  | password: is required too
          schema-registry: {url: 'http://127.0.0.1:1', ca-file: a} | needs a url that starts with https://
          """)
  void wrongKeysAreRefused(String settings, String problem) {
    assertThatThrownBy(() -> TestInput.of(GRAPH, settings))
        .hasMessageContaining(problem)
        .hasMessageNotContaining("s3cret");
  }
}
