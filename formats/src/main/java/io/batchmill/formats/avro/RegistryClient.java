package io.batchmill.formats.avro;

import static java.net.HttpURLConnection.HTTP_FORBIDDEN;
import static java.net.HttpURLConnection.HTTP_NOT_FOUND;
import static java.net.HttpURLConnection.HTTP_OK;
import static java.net.HttpURLConnection.HTTP_UNAUTHORIZED;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.batchmill.formats.file.Utf8;
import io.batchmill.input.Rejection;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URLEncoder;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLException;
import org.apache.avro.Schema;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** Fetches schemas through Confluent's REST API. */
record RegistryClient(RegistryOptions options) {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int TIMEOUT_MILLIS = 10_000;

  /** The API's code for an id that it lacks. A bare 404 may come from a proxy or a wrong path. */
  private static final int SCHEMA_NOT_FOUND = 40403;

  /**
   * Returns the schema with this id.
   *
   * @throws Rejection if the registry says that no Avro schema has it
   * @throws IOException if asking again may help
   * @throws IllegalStateException if only another job file can help
   */
  Schema fetch(int id) throws Rejection, IOException {
    JsonNode found = id < 0 ? null : get("/schemas/ids/" + id);
    if (found == null) {
      throw new Rejection("the registry " + options.url() + " has no schema " + id);
    }
    String type = found.path("schemaType").asText("AVRO");
    if (!type.equals("AVRO")) {
      throw new Rejection("its schema " + id + " is " + Rejection.quote(type) + ", and not Avro");
    }
    List<String> texts = new ArrayList<>();
    addWithReferences(found, texts, new HashSet<>());
    try {
      return Schemas.parse(texts);
    } catch (Rejection e) {
      throw new Rejection("the registry's schema " + id + " is " + e.reason());
    }
  }

  private void addWithReferences(JsonNode schema, List<String> texts, Set<String> fetched)
      throws IOException {
    for (JsonNode reference : schema.path("references")) {
      String subject = URLEncoder.encode(reference.path("subject").asText(), UTF_8);
      // A subject that is referred to may have been deleted softly since.
      String path =
          "/subjects/%s/versions/%d?deleted=true"
              .formatted(subject.replace("+", "%20"), reference.path("version").asInt());
      if (fetched.add(path)) {
        JsonNode referred = get(path);
        if (referred == null) {
          throw new IOException("it lacks " + path);
        }
        addWithReferences(referred, texts, fetched);
      }
    }
    texts.add(schema.path("schema").asText());
  }

  /** Returns null if the registry has no such schema. */
  private @Nullable JsonNode get(String path) throws IOException {
    HttpURLConnection connection = connect(path);
    try {
      int status = connection.getResponseCode();
      if (status == HTTP_UNAUTHORIZED || status == HTTP_FORBIDDEN) {
        throw refused("refuses to be read (HTTP " + status + "); check the user and password in");
      }
      JsonNode body = body(connection, status);
      if (status == HTTP_NOT_FOUND && body.path("error_code").asInt() == SCHEMA_NOT_FOUND) {
        return null;
      } else if (status != HTTP_OK || !body.path("schema").isTextual()) {
        throw new IOException("it answers " + path + " with HTTP " + status + " and no schema");
      }
      return body;
    } catch (SSLException e) {
      if (ExceptionUtils.indexOfType(e, CertificateException.class) >= 0) {
        throw refused(
            "has a certificate that is not trusted (%s); check url and ca-file in"
                .formatted(ExceptionUtils.getRootCause(e).getMessage()));
      }
      throw e;
    } finally {
      connection.disconnect();
    }
  }

  private IllegalStateException refused(String problem) {
    return new IllegalStateException(
        "the schema registry " + options.url() + " " + problem + " input.schema-registry");
  }

  private HttpURLConnection connect(String path) throws IOException {
    HttpURLConnection connection =
        (HttpURLConnection) URI.create(options.url() + path).toURL().openConnection();
    connection.setConnectTimeout(TIMEOUT_MILLIS);
    connection.setReadTimeout(TIMEOUT_MILLIS);
    // A redirect could take the password to another host.
    connection.setInstanceFollowRedirects(false);
    connection.setRequestProperty(
        "Accept", "application/vnd.schemaregistry.v1+json, application/json");
    if (options.authorization() != null) {
      connection.setRequestProperty("Authorization", options.authorization());
    }
    if (connection instanceof HttpsURLConnection secure) {
      try {
        secure.setSSLSocketFactory(options.tls().getSocketFactory());
      } catch (GeneralSecurityException e) {
        throw new IllegalStateException("TLS cannot be set up", e);
      }
    }
    return connection;
  }

  private static JsonNode body(HttpURLConnection connection, int status) throws IOException {
    try (InputStream in =
        status == HTTP_OK ? connection.getInputStream() : connection.getErrorStream()) {
      return in == null
          ? MissingNode.getInstance()
          : JSON.readTree(in.readNBytes(Utf8.MAX_RECORD_BYTES));
    } catch (JsonProcessingException notTheApi) {
      return MissingNode.getInstance();
    }
  }
}
