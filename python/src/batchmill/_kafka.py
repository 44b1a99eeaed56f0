"""Kafka clients that fail with a reason where librdkafka would retry for ever."""

import logging
import re
import time
from collections.abc import Mapping
from typing import Any

from confluent_kafka import (
    OFFSET_BEGINNING,
    OFFSET_INVALID,
    Consumer,
    KafkaError,
    KafkaException,
    Message,
    TopicPartition,
)

from batchmill._errors import SourceError
from batchmill._source import POLL_SECONDS

KafkaSettings = Mapping[str, Any]

# librdkafka's log would otherwise go straight to standard error.
_LOG = logging.getLogger("batchmill.kafka")
_LOG.addHandler(logging.NullHandler())

# A broker's words under SCRAM and PLAIN.
_WRONG_PASSWORD = re.compile("invalid (credentials|username or password)", re.IGNORECASE)


class Connection:
    """A client's settings, and the last trouble that librdkafka reported under them."""

    def __init__(self, settings: KafkaSettings) -> None:
        self.settings: dict[str, Any] = {
            "bootstrap.servers": "127.0.0.1:9092",
            "logger": _LOG,
            **settings,
            "error_cb": self._note,
        }
        self._users_callback = settings.get("error_cb")
        self._trouble = ""
        self._refusal = ""

    def _note(self, error: KafkaError) -> None:
        # "All brokers are down" follows the message that says why.
        if error.code() != KafkaError._ALL_BROKERS_DOWN:
            self._trouble = f" ({error.str()})"
        # The same code also stands for a connection that broke during the login.
        if error.code() == KafkaError._AUTHENTICATION and _WRONG_PASSWORD.search(error.str()):
            self._refusal = "refuses sasl.username or sasl.password"
        elif error.code() == KafkaError._SSL and "certificate verify failed" in error.str():
            self._refusal = "has a certificate that is not trusted; check ssl.ca.location"
        if self._users_callback:
            self._users_callback(error)

    def raise_if_refused(self) -> None:
        """librdkafka would try the same credentials again and again. Poll the client first."""
        if self._refusal:
            raise self.failure(self._refusal)

    def failure(self, what: str) -> SourceError:
        return SourceError(f"Kafka at {self.settings['bootstrap.servers']} {what}{self._trouble}")


def bad_settings(error: KafkaException) -> ValueError:
    return ValueError(f"a Kafka setting is wrong: {error.args[0].str()}")


class Client:
    """A consumer of one partition at a time, which sees only committed records.

    Attributes:
        at_end: The last poll found that there is no record yet.
        after_deleted: Records that it never saw were deleted, and none has come since.
        group_denied: The broker takes no offsets from it. Reading needs no group.
    """

    def __init__(self, settings: KafkaSettings, timeout: float) -> None:
        self._connection = Connection(
            {
                "fetch.wait.max.ms": 100,
                # The default pauses for a second whenever the prefetch queue is full.
                "fetch.queue.backoff.ms": 5,
                # Bounds the last commit, and so close(), when the broker is gone.
                "session.timeout.ms": 6000,
                **settings,
                "isolation.level": "read_committed",
                "enable.partition.eof": True,
                "enable.auto.offset.store": False,
                "auto.offset.reset": "error",
                "on_commit": self._note_commit,
            }
        )
        self._users_callback = settings.get("on_commit")
        self._timeout = timeout
        self._heard = time.monotonic()
        try:
            self._consumer = Consumer(self._connection.settings)
        except KafkaException as error:
            raise bad_settings(error) from None
        self._topic = ""
        self._partition = 0
        self.at_end = False
        self.after_deleted = False
        self.group_denied = False

    def _note_commit(self, error: KafkaError | None, partitions: list[TopicPartition]) -> None:
        # A client that may describe its group, but not read it, learns of that only here.
        if error is not None and error.code() == KafkaError.GROUP_AUTHORIZATION_FAILED:
            self.group_denied = True
        if self._users_callback:
            self._users_callback(error, partitions)

    def partition_counts(self) -> dict[str, int]:
        """Every topic that the client may see."""
        deadline = time.monotonic() + self._timeout
        # The waits start short, because a refusal is heard only between them.
        wait = min(0.25, self._timeout)
        while True:
            try:
                topics = self._consumer.list_topics(timeout=wait).topics
                return {name: len(topic.partitions) for name, topic in topics.items()}
            except KafkaException as error:
                silence = self._silence(error)
                wait = min(2 * wait, deadline - time.monotonic())
                if wait <= 0:
                    raise silence from None

    def offsets(self, topic: str, partition: int) -> tuple[int, int]:
        """The partition's first offset, and the one after its last committed record."""
        began = time.monotonic()
        while True:
            try:
                found = self._consumer.get_watermark_offsets(
                    TopicPartition(topic, partition), timeout=self._timeout
                )
            except KafkaException as error:
                # A broker's restart or a change of leader passes.
                if time.monotonic() - began > self._timeout:
                    raise self._silence(error, f" about topic {topic!r}") from None
                time.sleep(POLL_SECONDS)
            else:
                self._heard = time.monotonic()
                return found

    def _silence(self, error: KafkaException, about: str = "") -> SourceError:
        self._consumer.unassign()
        self._consumer.poll(0)  # Runs the callback that learns the reason.
        self._connection.raise_if_refused()
        return self._connection.failure(
            f"gave no answer{about} within {self._timeout:g} s: {error.args[0].str()}"
        )

    def seek(self, topic: str, partition: int, offset: int) -> None:
        self._topic, self._partition, self.at_end = topic, partition, False
        self._consumer.assign([TopicPartition(topic, partition, offset)])

    def poll(self) -> Message | None:
        """The next record, or None after a short wait. `at_end` then tells if there is none yet."""
        message = self._consumer.poll(POLL_SECONDS)
        if message is None:
            self._connection.raise_if_refused()
            # A quiet topic and a dead broker look alike until asked.
            if time.monotonic() - self._heard > min(self._timeout, 5):
                self.offsets(self._topic, self._partition)
            return None
        self._heard = time.monotonic()
        error = message.error()
        if error is None:
            self.at_end = self.after_deleted = False
            return message
        match error.code():
            case KafkaError._PARTITION_EOF:
                self.at_end = True
            case KafkaError._AUTO_OFFSET_RESET:
                self.seek(self._topic, self._partition, OFFSET_BEGINNING)
                self.after_deleted = True
            case KafkaError.GROUP_AUTHORIZATION_FAILED:
                self.group_denied = True
            case KafkaError.TOPIC_AUTHORIZATION_FAILED:
                raise self._connection.failure(f"denies the right Read on topic {self._topic!r}")
            case _:
                raise self._connection.failure(f"cannot serve topic {self._topic!r}: {error.str()}")
        return None

    def next_or_end(self) -> Message | None:
        """The next record, or None if there is none now."""
        while (message := self.poll()) is None and not self.at_end:
            pass
        return message

    def mark(self, offset: int) -> None:
        """Sets the offset that the consumer group shows."""
        # An offset that cannot be committed would hold up close() for seconds.
        offset = OFFSET_INVALID if self.group_denied else offset
        self._consumer.store_offsets(offsets=[TopicPartition(self._topic, self._partition, offset)])

    def close(self) -> None:
        self._consumer.close()
