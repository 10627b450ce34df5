"""Tells the public internet's addresses from all others. Nothing here connects, or looks a name up."""

from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

_NAT64 = ip_network("64:ff9b::/96")
_IPV6_INTERNET = ip_network("2000::/3")
# Some versions of Python count parts of these as global. The last is a cloud's own service in a public range.
_SPECIAL = [ip_network(block) for block in ("192.0.0.0/24", "192.88.99.0/24", "2001::/23", "168.63.129.16/32")]


def is_public(address: str) -> bool:
    """An IPv6 address that carries an IPv4 one is judged by that."""
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        if carried := IPv4Address(ip.packed[-4:]) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour:
            return is_public(str(carried))
        if ip not in _IPV6_INTERNET:
            return False
    return ip.is_global and not ip.is_multicast and not any(ip in block for block in _SPECIAL)
