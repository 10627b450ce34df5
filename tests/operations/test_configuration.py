import runpy
import sqlite3
from contextlib import closing
from functools import partial

import pytest
from kombu import Connection

from conversations.operations import broker

pytestmark = pytest.mark.filterwarnings("ignore:.*found in sys.modules")


@pytest.fixture
def settings_with(monkeypatch):
    def read(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        return runpy.run_module("rfcr_site.settings")

    return read


@pytest.mark.parametrize("name", ["SECRET_KEY", "RFCR_METRICS_TOKEN", "DEFAULT_FROM_EMAIL"])
def test_a_value_may_begin_with_a_dollar(settings_with, name):
    assert settings_with(**{name: "$HOME"})[name] == "$HOME"


def test_an_empty_variable_means_the_default_and_a_bad_one_is_named(settings_with):
    read = settings_with(RFCR_GUEST_DAYS="", TIME_ZONE="", ALLOWED_HOSTS="", RFCR_PROXIES="", RFCR_HTTPS="true")
    assert (read["RFCR_GUEST_DAYS"], read["TIME_ZONE"], read["RFCR_PROXIES"]) == (90, "UTC", 1)
    assert "localhost" in read["ALLOWED_HOSTS"]

    with pytest.raises(SystemExit, match="RFCR_GUEST_DAYS must be a number"):
        settings_with(RFCR_GUEST_DAYS="many")


@pytest.mark.parametrize(
    ("option", "text", "value"),
    [
        ("verify", "false", False),
        ("verify", "/etc/ca.pem", "/etc/ca.pem"),
        ("use_ssl", "False", False),
        ("max_memory_size", "1024", 1024),
        ("secret_key", "1", "1"),
    ],
)
def test_a_bucket_gets_its_options_in_their_types(settings_with, option, text, value):
    assert settings_with(STORAGE_URL=f"s3://b/p?{option}={text}")["STORAGES"]["default"]["OPTIONS"][option] == value


def test_mail_goes_through_the_background_to_the_server_that_is_named(settings_with):
    read = settings_with(EMAIL_URL="smtp://127.0.0.1:2525")

    assert (read["EMAIL_BACKEND"].rpartition(".")[2], read["EMAIL_PORT"]) == ("BackgroundBackend", 2525)
    assert "smtp" in read["RFCR_MAIL_CARRIER"]


def test_the_default_broker_keeps_only_the_newest_waiting_messages(tmp_path, monkeypatch):
    connect = partial(Connection, f"sqla+sqlite:///{tmp_path}/broker")
    monkeypatch.setattr(broker.app, "connection_for_write", connect)
    monkeypatch.setattr(broker, "MOST_WAITING", 3)

    def stored_after_trimming():
        broker.trim()
        with closing(sqlite3.connect(tmp_path / "broker")) as database:
            return database.execute("SELECT count(*) FROM kombu_message").fetchone()[0]

    with connect() as connection, connection.SimpleQueue("default", no_ack=True) as queue:
        for number in range(6):
            queue.put(number)
        assert stored_after_trimming() == 3
        assert [queue.get_nowait().payload for _ in range(2)] == [3, 4]
        assert stored_after_trimming() == 1
        assert queue.get_nowait().payload == 5
