import gzip
import socket

import pytest

from conversations.catalog import limits
from conversations.catalog.importing import fetching
from conversations.common.addresses import is_public
from conversations.common.errors import RefusedError
from tests.feeds.shop import FAULTS, SECRET, boots
from tests.shop import contents

REFUSED = FAULTS | {
    "missing": ({"body": b"", "status": 404}, "answered 404 Not Found"),
    "circle": ({"body": b"", "status": 302, "headers": {"Location": "/again"}}, "more than 5 times"),
    "not web": ({"body": b"", "status": 302, "headers": {"Location": "ftp://127.0.0.1/"}}, "http:// or https://"),
    "large": ({"body": b"x" * 6000}, "larger than"),
    "large unpacked": ({"body": gzip.compress(b"x" * 6000)}, "larger than"),
    "half packed": ({"body": gzip.compress(boots())[:-20]}, "can't be unpacked"),
}


def fetch(address):
    with fetching.fetched(address) as path:
        return path.read_bytes()


def test_only_the_public_internet_is_public():
    public = "8.8.8.8 172.32.0.1 2606:4700::1111 ::ffff:8.8.8.8 64:ff9b::808:808"
    others = (
        "127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.169.254 100.64.0.1 224.0.0.1 255.255.255.255 "
        "192.0.0.192 168.63.129.16 :: ::1 fe80::1%eth0 fd00::1 fec0::1 ff0e::1 ::ffff:127.0.0.1 ::10.0.0.1 "
        "64:ff9b::a00:1 2002:7f00:1:: 2001::1"
    )
    assert list(filter(is_public, f"{public} {others}".split())) == public.split()


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_loopback_is_refused_unless_the_operator_allows_it(shop, settings, host):
    settings.RFCR_FETCH_PRIVATE = False

    with pytest.raises(RefusedError, match="is a private address"):
        fetch(shop.address.replace("127.0.0.1", host))
    assert shop.requests == []


def test_a_redirect_is_checked_too(shop, settings, monkeypatch):
    settings.RFCR_FETCH_PRIVATE, verdicts = False, iter([True, False])
    monkeypatch.setattr(fetching, "is_public", lambda _: next(verdicts))
    shop.publish(b"", 302, {"Location": "/inside"})

    with pytest.raises(RefusedError, match="is a private address"):
        fetch(shop.address)
    assert len(shop.requests) == 1


def test_a_name_is_looked_up_once_and_its_password_goes_to_no_other_host(shop, monkeypatch):
    names, look_up, port = [], socket.getaddrinfo, shop.server_port
    monkeypatch.setattr(socket, "getaddrinfo", lambda name, *more: names.append(name) or look_up("127.0.0.1", *more))
    shop.publish(b"", 302, {"Location": f"http://127.0.0.1:{port}/file"}, path="/start")
    shop.publish(gzip.compress(boots()), headers={"Content-Encoding": "gzip"})

    assert fetch(f"http://me:word@localhost:{port}/start") == boots()
    assert names == ["localhost", "127.0.0.1"]
    sent = [(headers["Host"], headers["Authorization"]) for headers in shop.requests]
    assert sent == [(f"localhost:{port}", "Basic bWU6d29yZA=="), (f"127.0.0.1:{port}", None)]


@pytest.mark.parametrize(("reply", "cause"), REFUSED.values(), ids=REFUSED)
def test_a_bad_reply_is_refused_without_the_secret(shop, settings, monkeypatch, caplog, reply, cause):
    settings.RFCR_FETCH_SECONDS = 0.3 if reply.get("hangs") else 30
    monkeypatch.setattr(limits, "FILE_BYTES", 5000)
    caplog.set_level("INFO")
    shop.publish(**reply)

    with pytest.raises(RefusedError, match=cause) as refusal:
        fetch(shop.address)
    assert SECRET not in f"{refusal.value} {caplog.text}"


def test_the_command_imports_from_an_address(shop, load):
    assert "Items: 10 added" in load("--from", shop.address)
    assert contents()[0]["p3"].title == "Boot 3"
