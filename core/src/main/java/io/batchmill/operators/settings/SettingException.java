package io.batchmill.operators.settings;

import io.batchmill.PublicApi;

/**
 * Reports a wrong setting or call. The message names the key and is shown without a stack trace.
 */
@PublicApi
public final class SettingException extends IllegalArgumentException {
  private static final long serialVersionUID = 1L;

  public SettingException(String message) {
    super(message);
  }
}
