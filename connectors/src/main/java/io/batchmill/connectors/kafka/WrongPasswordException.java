package io.batchmill.connectors.kafka;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.flink.runtime.throwable.ThrowableAnnotation;
import org.apache.flink.runtime.throwable.ThrowableType;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.common.config.SaslConfigs;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.jspecify.annotations.Nullable;

/**
 * Reports that the broker refused the password. Flink does not restart the job, because it would
 * offer the same password again.
 */
@ThrowableAnnotation(ThrowableType.NonRecoverableError)
public final class WrongPasswordException extends IOException {
  private static final long serialVersionUID = 1L;

  private WrongPasswordException(@Nullable Object servers) {
    super("Kafka at " + servers + " refuses the user name or password in sasl.jaas.config");
  }

  /**
   * Throws this exception if a failure came from a refused password. A refused OAuth token or
   * Kerberos ticket does not count, because the next one may be accepted.
   */
  public static void throwIfCauseOf(Throwable failure, Map<String, ?> kafka) {
    if (ExceptionUtils.indexOfType(failure, SaslAuthenticationException.class) >= 0
        && String.valueOf(kafka.get(SaslConfigs.SASL_MECHANISM)).matches("PLAIN|SCRAM-.*")) {
      var wrong =
          new WrongPasswordException(kafka.get(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG));
      throw new UncheckedIOException(wrong.getMessage(), wrong);
    }
  }
}
