import pytest

from tests.feeds.shop import open_shop


@pytest.fixture
def shop(settings):
    settings.RFCR_FETCH_PRIVATE = True
    with open_shop() as shop:
        yield shop
