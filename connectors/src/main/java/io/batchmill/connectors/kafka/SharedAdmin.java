package io.batchmill.connectors.kafka;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;

/**
 * One admin client for all users with the same settings, since each client has a thread and its own
 * connections. The last user closes it.
 */
final class SharedAdmin {
  private static final Map<Map<String, Object>, SharedAdmin> OPEN = new HashMap<>();

  final Admin admin;
  private final Map<String, Object> settings;
  private int users;

  private SharedAdmin(Map<String, Object> settings) {
    this.settings = settings;
    this.admin = Admin.create(settings);
  }

  /** The caller must {@link #release} the result once. */
  static SharedAdmin acquire(Map<String, Object> settings) {
    synchronized (OPEN) {
      SharedAdmin shared = OPEN.computeIfAbsent(Map.copyOf(settings), SharedAdmin::new);
      shared.users++;
      return shared;
    }
  }

  void release() {
    synchronized (OPEN) {
      if (--users > 0) {
        return;
      }
      OPEN.remove(settings);
    }
    admin.close(Duration.ZERO);
  }
}
