"""A broker that demands SCRAM over TLS."""

import logging
import time

import pytest
from broker import FakeFeed, running_broker
from confluent_kafka.admin import (
    AclBinding,
    AclOperation,
    AclPermissionType,
    AdminClient,
    ResourcePatternType,
    ResourceType,
    ScramCredentialInfo,
    ScramMechanism,
    UserScramCredentialUpsertion,
)

from batchmill import BatchStream, EdgeProducer, SourceError

pytestmark = pytest.mark.integration


@pytest.fixture(scope="module")
def secured(tmp_path_factory):
    folder = tmp_path_factory.mktemp("secured")
    with running_broker("--secured", "--dir", folder) as (address, _):
        yield {
            "bootstrap.servers": address,
            "security.protocol": "SASL_SSL",
            "ssl.ca.location": str(folder / "credentials/certificate.pem"),
            "sasl.mechanism": "SCRAM-SHA-512",
            "sasl.username": "admin",
            "sasl.password": (folder / "credentials/password").read_text(),
        }


def test_reading_and_sending_work_and_log_no_password(secured, caplog):
    caplog.set_level(logging.DEBUG)
    talkative = {**secured, "debug": "security,broker,conf"}
    feed = FakeFeed(secured, 2).send(range(3)).end(3)
    stream = BatchStream(feed.topic, kafka=talkative)
    assert [batch.step for batch in stream] == [0, 1, 2]
    with EdgeProducer(FakeFeed(secured).topic, kafka=talkative) as producer:
        producer.send([1], [2])
    assert "SCRAM" in caplog.text
    assert secured["sasl.password"] not in caplog.text + repr(stream)


def test_a_wrong_password_does_not_wait_for_the_timeout(secured):
    wrong = {**secured, "sasl.password": "made-up-password"}
    with pytest.raises(SourceError, match=r"refuses sasl\.username or sasl\.password") as reading:
        BatchStream("any", kafka=wrong, timeout=120)
    with (
        pytest.raises(SourceError, match=r"refuses sasl\.username or sasl\.password") as sending,
        EdgeProducer("any", kafka=wrong, timeout=120) as producer,
    ):
        producer.send([1], [2])
    assert "made-up-password" not in f"{reading.value} {sending.value}"


def test_a_certificate_that_is_not_trusted_is_named(secured):
    distrustful = {key: value for key, value in secured.items() if key != "ssl.ca.location"}
    with pytest.raises(SourceError, match="certificate that is not trusted"):
        BatchStream("any", kafka=distrustful, timeout=120)


def grant(secured, user, *rights):
    """Makes a user with these rights, and gives its settings once the broker knows of them."""
    admin = AdminClient(secured)
    allowed = [
        AclBinding(
            kind,
            name,
            ResourcePatternType.PREFIXED,
            f"User:{user}",
            "*",
            AclOperation[operation],
            AclPermissionType.ALLOW,
        )
        for kind, name, operation in rights
    ]
    for created in admin.create_acls(allowed).values():
        created.result()
    scram = ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4096)
    login = UserScramCredentialUpsertion(user, scram, b"made-up-password")
    admin.alter_user_scram_credentials([login])[user].result()
    # The broker applies the controller's log in order.
    while admin.describe_user_scram_credentials([user])[user].exception():
        time.sleep(0.05)
    return {**secured, "sasl.username": user, "sasl.password": "made-up-password"}


@pytest.mark.parametrize(("on_group", "warned"), [([], 1), (["DESCRIBE"], 1), (["READ"], 0)])
def test_the_right_on_the_group_is_needed_only_for_the_lag(secured, recwarn, on_group, warned):
    feed = FakeFeed(secured, 2).send(range(20))
    feed.entry('{"space":"token","key":"the","id":2}')
    group = f"batchmill-{feed.topic}"
    rights = [(ResourceType.GROUP, group, operation) for operation in on_group]
    reader = grant(secured, feed.topic, (ResourceType.TOPIC, feed.topic, "READ"), *rights)
    stream = BatchStream(feed.topic, kafka=reader, start=15, max_wait=0.5)
    assert stream.dictionary().entries("token") == {"the": 2}
    batches = iter(stream)
    assert [next(batches).step for _ in range(5)] == list(range(15, 20))
    with pytest.raises(TimeoutError):
        next(batches)
    said = [str(each.message) for each in recwarn if "reports no lag" in str(each.message)]
    assert [f"Read on the group {group!r}" in each for each in said] == [True] * warned


def test_a_missing_right_on_the_topic_is_named(secured):
    hidden, described = FakeFeed(secured), FakeFeed(secured).send([0])
    reader = grant(secured, "guest", (ResourceType.TOPIC, described.topic, "DESCRIBE"))
    for feed in [hidden, described]:
        with pytest.raises(SourceError, match="the right Read on"):
            list(BatchStream(feed.topic, kafka=reader, max_wait=30))
