import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from uuid import uuid4

import pytest
from django.db import connection

from conversations.common import rates
from conversations.common.errors import ThrottledError


@pytest.fixture
def _restless_threads():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    yield
    sys.setswitchinterval(interval)


@pytest.mark.django_db(transaction=True)
@pytest.mark.usefixtures("_restless_threads")
@pytest.mark.parametrize(("scope", "allowed"), [("sign-in", 10), ("api", 500)])
def test_simultaneous_requests_get_exactly_what_is_allowed(settings, scope, allowed):
    settings.RFCR_RATES = settings.RFCR_RATES | {scope: (allowed, 10**9)}
    together, who = threading.Barrier(6), uuid4()

    def successes(_):
        count = 0
        together.wait()
        with suppress(ThrottledError):
            while True:
                rates.spend(scope, who)
                count += 1
        connection.close()
        return count

    with ThreadPoolExecutor(6) as threads:
        assert sum(threads.map(successes, range(6))) == allowed
