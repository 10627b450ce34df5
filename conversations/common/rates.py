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
    cache = caches["default" if scope in _FREQUENT else "shared"]
    key = f"{scope}:{window}:{hashlib.sha256(str(who).encode()).hexdigest()[:16]}"
    used = cache.get(key, 0)
    if used >= allowed:
        raise ThrottledError(period - elapsed)
    cache.set(key, used + 1, period)


def client_address(request: HttpRequest) -> str:
    """Each trusted proxy appends an address to X-Forwarded-For; whatever comes before those may be forged."""
    hops = [*request.headers.get("X-Forwarded-For", "").split(","), request.META.get("REMOTE_ADDR", "")]
    return str(hops[-1 - min(settings.RFCR_PROXIES, len(hops) - 1)]).strip()
