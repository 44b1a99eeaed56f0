package io.batchmill.connectors.kafka;

import java.io.IOException;
import org.apache.kafka.common.config.ConfigException;

/** Reports that no broker answered, so that trying again later may succeed. */
public final class BrokerUnavailableException extends IOException {
  private static final long serialVersionUID = 1L;

  BrokerUnavailableException(String message) {
    super(message);
  }

  /**
   * Whether a failure came from unavailable brokers. A host name that does not resolve counts too,
   * because the name of a service may resolve only once the service is up.
   */
  public static boolean isCauseOf(RuntimeException failure) {
    return failure.getCause() instanceof BrokerUnavailableException
        || (failure instanceof ConfigException
            && String.valueOf(failure.getMessage()).startsWith("No resolvable bootstrap urls"));
  }
}
