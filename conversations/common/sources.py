"""Tells visitors apart by where they connect from, without keeping their address."""

from ipaddress import IPv6Address, IPv6Network, ip_address

from django.http import HttpRequest
from django.utils.crypto import salted_hmac

from conversations.common.rates import client_address

SUBSCRIBER_BITS = 48  # one subscriber may be given all the IPv6 addresses that share so many leading bits


def source_of(request: HttpRequest) -> str:
    return salted_hmac("source", _subscriber(client_address(request)), algorithm="sha256").hexdigest()[:16]


def _subscriber(text: str) -> str:
    try:
        address = ip_address(text)
    except ValueError:
        return ""  # whatever is no address counts as one source
    if isinstance(address, IPv6Address):
        return str(address.ipv4_mapped or IPv6Network((int(address), SUBSCRIBER_BITS), strict=False))
    return str(address)
