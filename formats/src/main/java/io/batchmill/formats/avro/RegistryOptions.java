package io.batchmill.formats.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.batchmill.options.OptionReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.Serializable;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.Base64;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/**
 * How to reach a schema registry.
 *
 * @param url without credentials or a final "/", so that it may be logged
 * @param authorization the value of that header
 * @param certificates in PEM, to be trusted in place of the JVM's
 */
record RegistryOptions(String url, @Nullable String authorization, byte @Nullable [] certificates)
    implements Serializable {
  private static final String KEY = "schema-registry";

  static RegistryOptions read(OptionReader input, Path folderOfJobFile) {
    if (!input.isMapping(KEY)) {
      return ofUrl(input, KEY);
    }
    OptionReader keys = input.mapping(KEY);
    RegistryOptions plain = ofUrl(keys, "url");
    if (keys.has("user") != keys.has("password")) {
      throw keys.missing(keys.has("user") ? "password" : "user", "is required too");
    } else if (keys.has("ca-file") && !plain.url.startsWith("https:")) {
      throw keys.error("ca-file", "needs a url that starts with https://");
    }
    RegistryOptions options =
        new RegistryOptions(
            plain.url,
            keys.has("user")
                ? basic(keys.requiredText("user") + ":" + keys.requiredText("password"))
                : plain.authorization,
            null);
    try {
      if (keys.has("ca-file")) {
        byte[] pem = Files.readAllBytes(folderOfJobFile.resolve(keys.requiredText("ca-file")));
        options = new RegistryOptions(options.url, options.authorization, pem);
        options.tls();
      }
      return options;
    } catch (IOException | GeneralSecurityException | InvalidPathException e) {
      throw keys.error("ca-file", "must name a file of certificates in PEM: " + e.getMessage());
    }
  }

  private static RegistryOptions ofUrl(OptionReader options, String key) {
    try {
      URI uri = new URI(options.requiredText(key));
      if (uri.getHost() != null
          && List.of("http", "https").contains(String.valueOf(uri.getScheme()))
          && uri.getRawQuery() == null
          && uri.getRawFragment() == null) {
        String port = uri.getPort() < 0 ? "" : ":" + uri.getPort();
        return new RegistryOptions(
            uri.getScheme()
                + "://"
                + uri.getHost()
                + port
                + uri.getRawPath().replaceFirst("/+$", ""),
            uri.getUserInfo() == null ? null : basic(uri.getUserInfo()),
            null);
      }
    } catch (URISyntaxException e) {
      // Its message would repeat the URL, with any password in it.
    }
    throw options.error(key, "must be one URL, such as https://registry.example.com:8081");
  }

  private static String basic(String userAndPassword) {
    return "Basic " + Base64.getEncoder().encodeToString(userAndPassword.getBytes(UTF_8));
  }

  SSLContext tls() throws IOException, GeneralSecurityException {
    if (certificates == null) {
      return SSLContext.getDefault();
    }
    KeyStore trusted = KeyStore.getInstance(KeyStore.getDefaultType());
    trusted.load(null, null);
    for (Certificate certificate :
        CertificateFactory.getInstance("X.509")
            .generateCertificates(new ByteArrayInputStream(certificates))) {
      trusted.setCertificateEntry("ca" + trusted.size(), certificate);
    }
    if (trusted.size() == 0) {
      throw new GeneralSecurityException("it holds none");
    }
    TrustManagerFactory trust =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(trusted);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(null, trust.getTrustManagers(), null);
    return context;
  }

  /** Leaves out the password. */
  @Override
  public String toString() {
    return url;
  }
}
