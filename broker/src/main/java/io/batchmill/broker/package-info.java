/**
 * A real Kafka broker that runs inside this process, for the {@code broker} and {@code demo}
 * commands and for tests. Start at {@link LocalBroker}.
 */
package io.batchmill.broker;
