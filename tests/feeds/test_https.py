"""A shop on loopback whose certificate comes from an authority that the test makes."""

import ssl
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from conversations.common.errors import RefusedError
from tests.feeds.shop import boots, open_shop
from tests.feeds.test_fetching import fetch


def certificate(name, key, authority_key, days_left=1):
    def named(text):
        return x509.Name.from_rfc4514_string(f"CN={text}")

    end, is_authority = datetime.now(UTC) + timedelta(days_left), key is authority_key
    builder = x509.CertificateBuilder(
        named("authority"), named(name), key.public_key(), x509.random_serial_number(), end - timedelta(2), end
    )
    for extension in (
        x509.BasicConstraints(is_authority, None),
        x509.KeyUsage(True, False, False, False, False, is_authority, False, False, False),
        x509.SubjectAlternativeName([x509.DNSName(name)]),
        x509.SubjectKeyIdentifier.from_public_key(key.public_key()),
        x509.AuthorityKeyIdentifier.from_issuer_public_key(authority_key.public_key()),
    ):
        builder = builder.add_extension(extension, critical=isinstance(extension, x509.BasicConstraints))
    return builder.sign(authority_key, hashes.SHA256()).public_bytes(Encoding.PEM)


@pytest.fixture
def secure_shop(settings, monkeypatch, tmp_path):
    settings.RFCR_FETCH_PRIVATE = True
    key, trusted, stranger = (ec.generate_private_key(ec.SECP256R1()) for _ in range(3))
    (authority := tmp_path / "authority.pem").write_bytes(certificate("authority", trusted, trusted))
    monkeypatch.setenv("SSL_CERT_FILE", str(authority))

    @contextmanager
    def opened(name="localhost", is_trusted=True, days_left=1):
        secret = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
        (chain := tmp_path / "shop.pem").write_bytes(
            secret + certificate(name, key, trusted if is_trusted else stranger, days_left)
        )
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(chain)
        with open_shop(tls) as shop:
            shop.address = f"https://localhost:{shop.server_port}/feed"
            yield shop

    return opened


def test_the_certificate_is_checked_against_the_name_though_the_connection_is_to_an_address(secure_shop):
    with secure_shop() as shop:
        assert fetch(shop.address) == boots()


@pytest.mark.parametrize("fault", [{"name": "other.example"}, {"is_trusted": False}, {"days_left": -1}], ids=str)
def test_nothing_is_sent_to_a_shop_with_a_bad_certificate(secure_shop, fault):
    with secure_shop(**fault) as shop, pytest.raises(RefusedError, match="localhost has a certificate that can't be"):
        fetch(shop.address)
    assert shop.requests == []


def test_a_redirect_to_plain_http_is_not_followed(secure_shop, shop):
    with secure_shop() as secure:
        secure.publish(b"", 302, {"Location": shop.address})
        with pytest.raises(RefusedError, match="from https to http"):
            fetch(secure.address)
    assert shop.requests == []
