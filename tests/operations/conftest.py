from urllib.parse import urlsplit

import pytest

from rfcr_site.environment import bucket_options
from tests import shop


@pytest.fixture
def catalog(load):
    """The test shop with the default strategy alone, which trains in a moment."""
    load("--publish", items=shop.ITEMS, ratings=shop.RATINGS)
    shop.Catalog.named("shop").change(strategies=["rfcr-plus"])
    return shop.train("shop")


@pytest.fixture
def in_bucket(bucket, settings, tmp_path):
    """The site's storage is the bucket. Ask for this before the catalogue."""
    options = bucket_options(urlsplit(bucket.url))
    options["client_config"].retries["total_max_attempts"] = 1
    settings.STORAGES = settings.STORAGES | {
        "default": {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": options}
    }
    settings.RFCR_HOME = tmp_path
    return bucket
