package io.batchmill.connectors.sink;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.batchmill.wire.WireReader;
import io.batchmill.wire.WireWriter;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.Test;

/** What the adapter assumes of the Kafka connector, and that no other class assumes anything. */
class KafkaSinkAdapterTest {
  @Test
  void theConnectorIsTheVersionThatTheAdapterWasCheckedAgainst() {
    assertThat(KafkaSink.class.getPackage().getImplementationVersion())
        .withFailMessage(
            """
            flink-connector-kafka has changed. Check these in its source, run TopicOutputTest and
            ReleasedSavepointsTest, and then put the new version into this test:
            - KafkaCommitter reports a fenced producer and an invalid transaction state through
              signalFailedWithKnownReason, and calls neither getNumberOfRetries nor updateAndRetryLater.
            - A KafkaCommittable is whole with its producer id, epoch and transactional id.
            - The writer initializes a transactional id only when it starts and in snapshotState,
              where TopicWriter checks its FencingToken first.
            - KafkaSink.addPostCommitTopology adds no operator.
            - The writer uses its admin client only while it starts, and still leaves it open. If it
              closes it, delete the reflection.
            - The writer's timers only update metrics, so they may wait for a flush.
            """)
        .isEqualTo("5.0.0-2.2");
  }

  @Test
  void theWriterHasTheAdminClientThatTheAdapterCloses() throws Exception {
    Class<?> writer = Class.forName("org.apache.flink.connector.kafka.sink.ExactlyOnceKafkaWriter");
    assertThat(FieldUtils.getField(writer, KafkaSinkAdapter.ADMIN_FIELD, true))
        .as("the field %s of %s", KafkaSinkAdapter.ADMIN_FIELD, writer)
        .matches(
            field -> field != null && Admin.class.isAssignableFrom(field.getType()),
            "is an admin client");
  }

  @Test
  void storedWriterStateStillOpens() throws Exception {
    ByteArrayOutputStream stored = new ByteArrayOutputStream();
    try (DataOutputStream out = new DataOutputStream(stored)) {
      out.writeUTF("batchmill:t:batches");
      // The subtask, the number of subtasks, the kind of ownership and the number of transactions.
      for (int number : new int[] {0, 1, 1, 1}) {
        out.writeInt(number);
      }
      out.writeUTF("batchmill:t:batches-0-1");
      out.writeLong(42);
    }
    var serializer =
        new KafkaSinkAdapter(
                Map.of("bootstrap.servers", "127.0.0.1:9092"), "batchmill:t:batches", List.of("t"))
            .writerStateSerializer();

    assertThat(serializer.serialize(serializer.deserialize(2, stored.toByteArray())))
        .isEqualTo(stored.toByteArray());
  }

  @Test
  void aStoredTransactionKeepsItsFieldsAndHasNoProducer() {
    byte[] stored = new WireWriter().putLong(1L << 40).putInt(3).putText("id").toBytes();

    var transaction = KafkaSinkAdapter.Transaction.read(new WireReader(stored));

    assertThat(transaction.transactionalId()).isEqualTo("id");
    assertThat(transaction.isRestored()).isTrue();
    assertThat(new WireWriter().put(transaction).toBytes()).isEqualTo(stored);
  }

  @Test
  void noOtherClassUsesTheConnectorOrReflection() {
    var main =
        new ClassFileImporter()
            .importUrl(KafkaSinkAdapter.class.getProtectionDomain().getCodeSource().getLocation());
    noClasses()
        .that()
        .doNotBelongToAnyOf(KafkaSinkAdapter.class)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "org.apache.flink.connector.kafka..",
            "org.apache.kafka..internals..",
            "org.apache.commons.lang3.reflect..",
            "java.lang.reflect..")
        .check(main);
  }
}
