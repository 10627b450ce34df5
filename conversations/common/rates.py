import hashlib
import time

from django.conf import settings
from django.core.cache import caches
from django.http import HttpRequest

from conversations.common.errors import ThrottledError

# Counted in each web process, since a shared count would add a write to every request.
_FREQUENT = ("api", "start")


def spend(scope: str, who: object) -> None:
    """Counts one request against a rate in RFCR_RATES, and refuses it when that is used up."""
    allowed, period = settings.RFCR_RATES[scope]
    window, elapsed = divmod(int(time.time()), period)
    key = f"{scope}:{window}:{hashlib.sha256(str(who).encode()).hexdigest()[:16]}"
    take = _take_in_this_process if scope in _FREQUENT else _take_for_the_site
    if not take(key, allowed, period):
        raise ThrottledError(period - elapsed)


def _take_in_this_process(key: str, allowed: int, period: int) -> bool:
    cache = caches["default"]
    cache.add(key, 0, 2 * period)
    return cache.incr(key) <= allowed


def _take_for_the_site(key: str, allowed: int, period: int) -> bool:
    """The database cache's `incr` is not atomic, but its `add` is, so each request claims a numbered ticket."""
    cache = caches["shared"]
    for ticket in range(cache.get(key, 0), allowed):
        if cache.add(f"{key}:{ticket}", True, period):
            cache.set(key, ticket + 1, period)  # only says where to start looking
            return True
    return False


def client_address(request: HttpRequest) -> str:
    """Each trusted proxy appends an address to X-Forwarded-For; whatever comes before those may be forged."""
    hops = [*request.headers.get("X-Forwarded-For", "").split(","), request.META.get("REMOTE_ADDR", "")]
    return str(hops[-1 - min(settings.RFCR_PROXIES, len(hops) - 1)]).strip()
