/**
 * What all of Batchmill's Kafka clients share. Start at {@link KafkaCluster}, which creates
 * consumers, makes admin requests, and turns their failures into messages for the user.
 */
package io.batchmill.connectors.kafka;
